// The samples are switched in the page, because loading it again would lose the key that is shown once.

const tabs = [...document.querySelectorAll(".clients [role=tab]")];
const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };

function select(chosen) {
  for (const tab of tabs) {
    tab.ariaSelected = tab === chosen;
    tab.tabIndex = tab === chosen ? 0 : -1;
    document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== chosen;
  }
}

tabs.forEach((tab, index) => {
  tab.addEventListener("click", () => select(tab));
  tab.addEventListener("keydown", ({ key }) => {
    if (!(key in ARROWS)) return;
    const next = tabs.at((index + ARROWS[key]) % tabs.length);
    select(next);
    next.focus();
  });
});

select(document.getElementById(`tab-${document.querySelector(".clients").dataset.firstTab}`));
