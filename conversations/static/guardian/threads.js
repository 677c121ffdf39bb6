// The transcript: where it scrolls to, its selection, and its keys.

const find = (selector) => document.querySelector(`#workspace ${selector}`);
const all = (selector) => [...document.querySelectorAll(`#workspace ${selector}`)];

let usesKeys = false;
addEventListener("keydown", () => (usesKeys = true), true);
addEventListener("pointerdown", () => (usesKeys = false), true);

function settle(block) {
  const turn = find(".turn.current");
  if (turn?.checkVisibility()) {
    (turn.querySelector("[data-focus]") ?? turn).focus({ preventScroll: true, focusVisible: usesKeys });
    turn.scrollIntoView({ block: turn.offsetHeight > innerHeight * 0.7 ? "start" : block });
  }
  // The newest turns of the window matter most.
  find(".window")?.parentElement.scrollTo(0, Number.MAX_SAFE_INTEGER);
}

if (performance.getEntriesByType("navigation")[0]?.type === "navigate") {
  if (document.querySelector("#workspace[data-at-end]:not(.on-panel)")) scrollTo(0, document.body.scrollHeight);
}
settle("center");
document.addEventListener("htmx:afterSettle", ({ target }) => target.id === "workspace" && settle("nearest"));

document.addEventListener("htmx:confirm", (event) => {
  const draft = find(".editor textarea");
  const wouldBeLost = draft && draft.value !== draft.defaultValue.replace(/\r\n?/g, "\n") && !event.target.closest(".editor");
  if (wouldBeLost && !confirm("Leave your edit unsaved?")) event.preventDefault();
});

// Shift and a click select everything since the last click.
let lastBox = null;
document.addEventListener("click", ({ target, shiftKey }) => {
  if (target.closest("[data-hide-dock]")) target.closest(".dock").remove();
  if (!target.matches(".turn [name=selected]")) return;
  const boxes = all(".turn [name=selected]");
  if (shiftKey && boxes.includes(lastBox)) {
    const ends = [boxes.indexOf(lastBox), boxes.indexOf(target)];
    for (const box of boxes.slice(Math.min(...ends), Math.max(...ends) + 1)) box.checked = target.checked;
  }
  lastBox = target;
  find("[data-selected-count]").textContent = boxes.filter((box) => box.checked).length;
});

function moveFocus(turn, step) {
  const turns = all(".turn");
  const onScreen = turns.find((other) => other.getBoundingClientRect().top > 100);
  (turn ? turns[turns.indexOf(turn) + step] : onScreen)?.focus({ focusVisible: true });
}

// In the capture phase, to come before the keys that every page has.
document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const [turn, editor] = [target.closest(".turn"), target.closest(".editor")];
  const modified = event.ctrlKey || event.metaKey || event.altKey;
  let control = null;
  if (editor) {
    if (event.isComposing) return;
    if (key === "Escape") control = editor.querySelector("[data-cancel]");
    if (key === "Enter" && (modified || target.type === "range")) control = editor.querySelector("[data-save]");
  } else if (modified || target.closest("dialog, .panel")) {
    return;
  } else if (key === "j" || key === "k") {
    event.preventDefault();
    moveFocus(turn, key === "j" ? 1 : -1);
  } else {
    control = turn?.querySelector(`[data-press="${CSS.escape(key)}"]`);
  }
  if (control) {
    event.preventDefault();
    control.click();
  }
}, true);
