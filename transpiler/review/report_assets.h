// The style and the script of the report.
#pragma once

namespace adjoin {

constexpr const char* report_style = R"css(
:root { color-scheme: light dark; --rule: #8884; --dim: #808890; --lit: #3d8bfd40; --mark: #f5b40055; }
body { margin: 0; height: 100vh; display: grid; grid-template-rows: auto 1fr minmax(0, 27vh);
  font: 14px system-ui, sans-serif; }
header { display: flex; gap: 1.5em; align-items: baseline; padding: .6em 1em; }
h1 { margin: 0; font-size: 1.2em; }
header p { margin: 0; color: var(--dim); }
main, footer { display: grid; min-height: 0; border-top: 1px solid var(--rule); }
main { grid-template-columns: 5fr 6fr; }
footer { grid-template-columns: 5fr 6fr; }
section { overflow: auto; }
section + section { border-left: 1px solid var(--rule); }
h2 { position: sticky; top: 0; left: 0; margin: 0; padding: .4em 1em; font-size: 1em;
  background: Canvas; border-bottom: 1px solid var(--rule); }
main div { width: max-content; min-width: 100%; font: 12px/1.5 ui-monospace, monospace;
  white-space: pre; cursor: pointer; }
main b { display: inline-block; width: 5ch; margin-right: 1ch; padding-right: 1ch; text-align: right;
  font-weight: normal; color: var(--dim); border-right: 3px solid transparent; user-select: none; }
main i { color: var(--dim); font-style: normal; }
.active b { border-color: #f5b400; }
mark { background: var(--mark); color: inherit; border-radius: 2px; }
main div:hover, tr:hover { background: #8882; }
main .lit, footer .lit { background: var(--lit); }
table { width: 100%; border-collapse: collapse; font-size: 13px; }
tr { cursor: pointer; }
td { padding: .2em .5em .2em 1em; vertical-align: top; }
td:nth-child(-n + 2) { color: var(--dim); white-space: nowrap; }
td:nth-child(4) { font-family: ui-monospace, monospace; font-size: 12px; }
footer p { margin: .5em 1em; color: var(--dim); }
.warning td:nth-child(3) { color: #d9480f; }
)css";

constexpr const char* report_script = R"js(
// Lights a line of the primal and all that came from it, and scrolls the panes that were not clicked.
function choose(id, clicked) {
  for (const row of document.querySelectorAll('.lit')) row.classList.remove('lit');
  const line = id && document.getElementById(id);
  if (!line) return;
  const shown = new Set([clicked?.closest('section')]);
  for (const row of [line, ...document.querySelectorAll(`[data-from~="${CSS.escape(id)}"]`)]) {
    row.classList.add('lit');
    const pane = row.closest('section');
    if (shown.has(pane)) continue;
    shown.add(pane);
    pane.scrollTop += row.getBoundingClientRect().top - pane.getBoundingClientRect().top -
                      pane.clientHeight / 4;
  }
}
document.addEventListener('click', event => {
  const row = event.target.closest('main div, tr');
  if (!row) return;
  const id = row.id || row.dataset.from.split(' ')[0];
  choose(id, row);
  history.replaceState(null, '', '#' + id);
});
choose(location.hash.slice(1));
)js";

}  // namespace adjoin
