// Behaviour that any page can ask for with a data attribute. Handlers sit on the document, so swapped-in HTML needs no set-up.

const TOAST_MS = 6000;
const YEAR_SECONDS = 365 * 24 * 3600;

function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

function remember(name, value) {
  document.cookie = `${name}=${value}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
}

remember("guardian_zone", Intl.DateTimeFormat().resolvedOptions().timeZone);

on("click", "[data-switch-theme]", () => {
  const scheme = document.querySelector("meta[name=color-scheme]");
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const shown = scheme.content === "light dark" ? system : scheme.content;
  const chosen = shown === "dark" ? "light" : "dark";
  // Switching back to the system's theme follows the system again.
  scheme.content = chosen === system ? "light dark" : chosen;
  remember("guardian_theme", chosen === system ? "" : chosen);
});

document.addEventListener("htmx:configRequest", ({ detail }) => {
  detail.headers["X-CSRFToken"] = document.querySelector("meta[name=csrf-token]").content;
});

// Toasts

function fadeLater(element) {
  if (!element.matches(".error, .warning")) setTimeout(() => element.remove(), TOAST_MS);
}

function toast(text, tone = "success", link = null) {
  const toasts = document.getElementById("toasts");
  const element = document.getElementById("toast").content.firstElementChild.cloneNode(true);
  const words = element.querySelector("p");
  element.classList.add(tone);
  words.textContent = text;
  if (link) words.append(" ", Object.assign(document.createElement("a"), link));
  for (const old of [...toasts.children]) {
    if (old.matches(".success") || old.textContent === element.textContent) old.remove();
  }
  toasts.append(element);
  fadeLater(element);
}

document.querySelectorAll("#toasts .toast").forEach(fadeLater);
on("click", "[data-dismiss]", (button) => button.closest(".toast, .notice").remove());
document.addEventListener("toasts", ({ detail }) => detail.items.forEach(({ text, tone }) => toast(text, tone)));

document.addEventListener("htmx:responseError", ({ detail: { xhr } }) => {
  if (xhr.status === 401) {
    toast("You are logged out, so that did not go through.", "error", { href: location.href, textContent: "Log in" });
  } else if (xhr.getResponseHeader("Content-Type")?.startsWith("text/plain")) {
    toast(xhr.responseText, "error");
  } else {
    toast(`That did not go through (error ${xhr.status}).`, "error", { href: location.href, textContent: "Reload" });
  }
});
for (const failure of ["htmx:sendError", "htmx:timeout"]) {
  document.addEventListener(failure, () => toast("Guardian cannot be reached. Check your connection and try again.", "error"));
}

// Dialogs and menus

on("click", "[data-open]", (button) => document.querySelector(button.dataset.open).showModal());
on("click", "[data-close]", (button) => button.closest("dialog").close());

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.contains(target) || target.closest(".menu > div :is(a, button)")) menu.open = false;
  }
});

// Forms

on("change", "form[data-autosubmit]", (form, { target }) => {
  if (target.type !== "search" && !target.closest(".menu")) form.requestSubmit();
});
// After the back button, a browser would show the filters that the owner left by, and not those of this page.
addEventListener("pageshow", () => setTimeout(() => document.querySelectorAll("form[data-autosubmit]").forEach((form) => form.reset())));
// Keeps unset filters out of the address.
on("formdata", "form[data-autosubmit]", (form, { formData }) => {
  for (const [name, value] of [...formData]) if (value === "" && form.method === "get") formData.delete(name);
});

on("submit", "form[data-busy]", (form, { submitter }) => submitter?.setAttribute("aria-busy", "true"));
addEventListener("pageshow", () => document.querySelectorAll(".btn[aria-busy]").forEach((button) => button.removeAttribute("aria-busy")));

on("change", "[data-check-all]", (box) => {
  for (const other of document.getElementsByName(box.dataset.checkAll)) other.checked = box.checked;
});

document.addEventListener("htmx:afterSettle", () => {
  for (const box of document.querySelectorAll("[data-check-all]:checked")) {
    box.checked = [...document.getElementsByName(box.dataset.checkAll)].every((other) => other.checked);
  }
});

on("click", "[data-copy]", async (button) => {
  const source = button.dataset.copy ? document.querySelector(button.dataset.copy) : button.parentElement.querySelector("pre");
  try {
    await navigator.clipboard.writeText(source.value ?? source.textContent);
    toast("Copied.");
  } catch {
    // Browsers keep the clipboard from pages served over plain HTTP.
    getSelection().selectAllChildren(source);
    toast("Selected. Copy it with your keyboard or menu.", "info");
  }
});

// Keys: j and k move the focus through rows, and any other key presses the control that names it in data-key.

function moveFocus(step) {
  const links = [...document.querySelectorAll("main .row-link")];
  const current = document.activeElement.closest(".row, tr")?.querySelector(".row-link");
  links[current ? links.indexOf(current) + step : 0]?.focus({ focusVisible: true });
}

// An open dialog has the keys to itself. Otherwise a selection comes first, then the focused row, then the page.
function controlFor(key, focused) {
  const named = `[data-key="${CSS.escape(key)}"]`;
  const dialog = document.querySelector("dialog[open]");
  if (dialog) return dialog.querySelector(named);
  const forSelection = document.querySelector(`[data-selection] ${named}`);
  if (forSelection?.checkVisibility()) return forSelection;
  return (
    focused.closest(".row, tr")?.querySelector(named) ??
    document.querySelector(`${named}:not(:is(.row, tr):has(.row-link) *, dialog *, [data-selection] *)`)
  );
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") document.querySelector(".menu[open]")?.removeAttribute("open");
  const typing = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (typing || event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;

  const key = event.key.toLowerCase();
  const control = controlFor(key, event.target);
  if (control) {
    event.preventDefault();
    // A held key must not decide on a whole list.
    if (event.repeat) return;
    if (control.type === "search") control.focus();
    else control.click();
    if ("advance" in control.dataset) moveFocus(1);
  } else if ((key === "j" || key === "k") && !document.querySelector("dialog[open]")) {
    moveFocus(key === "j" ? 1 : -1);
  }
});
