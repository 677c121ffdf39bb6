// Trimming by pointing. The browser counts UTF-16 units and the server counts code points, as the slider does.

const KEY_STEPS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1 };
// Punctuation and emoji that hang on a word end with it.
const JOINS_THE_WORD = /^[^\s\p{L}\p{N}]/u;

const codePoints = (text) => [...text].length;

function endsOf(text, granularity) {
  const ends = [0];
  for (const { index, segment } of new Intl.Segmenter(undefined, { granularity }).segment(text)) {
    if (!segment.trim()) continue;
    if (granularity === "word" && index > 0 && ends.at(-1) === index && JOINS_THE_WORD.test(segment)) ends.pop();
    ends.push(index + segment.trimEnd().length);
  }
  return [...ends, text.length];
}

function caretAt({ clientX, clientY }) {
  const position = document.caretPositionFromPoint?.(clientX, clientY);
  if (position) return [position.offsetNode, position.offset];
  const range = document.caretRangeFromPoint(clientX, clientY);
  return [range.startContainer, range.startOffset];
}

function setUp(form) {
  const [box, slider] = [form.querySelector("[data-trim-text]"), form.elements.keep_chars];
  const text = JSON.parse(box.dataset.trimText);
  const [kept, mark, cut] = box.children;
  const graphemes = new Intl.Segmenter().segment(text);
  const [words, sentences] = [endsOf(text, "word"), endsOf(text, "sentence")];
  let end = text.length;

  function cutAt(offset) {
    end = graphemes.containing(offset)?.index ?? text.length;
    [kept.textContent, cut.textContent] = [text.slice(0, end), text.slice(end)];
    slider.value = codePoints(kept.textContent);
    const summary = `Keeps ${slider.valueAsNumber.toLocaleString("en")} of ${Number(slider.max).toLocaleString("en")} characters`;
    form.querySelector("output").textContent = summary;
    slider.ariaValueText = `${summary}, ending with ${text.slice(Math.max(0, end - 40), end)}`;
    form.querySelector("[data-save]").disabled = end === text.length;
  }

  function showMark() {
    const isInView = mark.offsetTop > box.scrollTop && mark.offsetTop < box.scrollTop + box.clientHeight - 2 * mark.offsetHeight;
    if (!isInView) box.scrollTop = mark.offsetTop - box.clientHeight / 2;
  }

  function move(ends, step) {
    cutAt((step > 0 ? ends.find((other) => other > end) : ends.findLast((other) => other < end)) ?? end);
    showMark();
  }

  box.addEventListener("click", (event) => {
    const [node, offset] = caretAt(event);
    if (node.nodeType !== Node.TEXT_NODE) return;
    const pointed = offset + (cut.contains(node) ? end : 0);
    cutAt(words.find((other) => other >= Math.max(pointed, 1)));
    slider.focus({ preventScroll: true });
  });

  slider.addEventListener("input", () => {
    cutAt([...text].slice(0, slider.valueAsNumber).join("").length);
    showMark();
  });

  slider.addEventListener("keydown", (event) => {
    const step = KEY_STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    const ends = ["ArrowUp", "ArrowDown"].includes(event.key) ? sentences : words;
    const here = graphemes.containing(end);
    move(event.shiftKey ? [end - 1, end + (here?.segment.length ?? 0)].filter((other) => other >= 0) : ends, step);
  });

  for (const button of form.querySelectorAll("[data-trim-move]")) {
    button.addEventListener("click", () => move(words, Number(button.dataset.trimMove)));
  }
  cutAt(end);
  showMark();
}

const ready = new WeakSet();
function setUpNew() {
  const form = document.querySelector("form.trim");
  if (!form || ready.has(form)) return;
  ready.add(form);
  setUp(form);
}
setUpNew();
document.addEventListener("htmx:afterSwap", setUpNew);
