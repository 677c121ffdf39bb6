const zone = document.querySelector(".dropzone");
const input = zone.querySelector("input");

// A file over the limit is refused here, before any of it is sent.
function checkSize() {
  const tooLarge = input.files[0]?.size > Number(input.dataset.limit);
  input.setCustomValidity(tooLarge ? input.dataset.tooLarge : "");
  if (tooLarge) input.reportValidity();
}

input.addEventListener("change", checkSize);
zone.addEventListener("dragleave", () => zone.classList.remove("over"));
zone.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
zone.addEventListener("drop", (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  const [file] = event.dataTransfer.files;
  if (!file) return;
  const chosen = new DataTransfer();
  chosen.items.add(file);
  input.files = chosen.files;
  checkSize();
});
