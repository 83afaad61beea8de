// Starts the page, and switches between its two views and between knowledge bases. The address holds both choices.

import { browse } from "./browser.js";
import { adaptEditor, link, replaceText, startEditor } from "./editor.js";
import { byId, counted } from "./elements.js";
import { call, latest, showProblem } from "./server.js";

// Each view remembers where its reader was.
const views = { link: { focused: null, scrolled: 0 }, browse: { focused: null, scrolled: 0 } };
let view;
let knowledgeBases;
let knowledgeBase;

function showView(name) {
  const left = view;
  view = name;
  for (const each of Object.keys(views)) {
    byId(`${each}-view`).hidden = each !== name;
    byId(`${each}-tab`).ariaCurrent = each === name ? "page" : null;
  }
  if (!left) return;
  window.scrollTo(0, views[name].scrolled);
  // Focus that was in the view that is now hidden would be lost.
  if (document.activeElement.closest("#top")) return;
  const { focused } = views[name];
  (focused?.checkVisibility() ? focused : byId(`${name}-view`)).focus({ preventScroll: true });
}

function showKnowledgeBase(chosen) {
  knowledgeBase = chosen;
  const { name, wiki, dump_date: date, entities, licence } = chosen;
  const facts = [date ? `${wiki} of ${date}` : wiki, counted(entities, "entity", "entities")];
  byId("kb").value = name;
  byId("source").textContent = `${facts.join(", ")}. Licence of its text: ${licence}.`;
  adaptEditor(chosen);
  link();
}

function route() {
  const asked = new URLSearchParams(location.search).get("kb");
  const chosen = knowledgeBases.find(({ name }) => name === asked) ?? knowledgeBases[0];
  if (chosen !== knowledgeBase) showKnowledgeBase(chosen);
  const [path, query] = location.hash.split("?");
  const wanted = path === "#browse" ? "browse" : "link";
  if (wanted !== view) showView(wanted);
  const parameters = new URLSearchParams(query);
  if (view === "browse") browse(parameters.get("name"), parameters.get("id"));
  if (asked && asked !== chosen.name) showProblem(`This server has no “${asked}”, so this is “${chosen.name}”.`);
}

const start = latest("Connecting…", async (signal) => {
  const info = await (await call("info", { signal })).json();
  knowledgeBases = info.knowledge_bases;
  const menu = byId("kb");
  menu.append(...knowledgeBases.map(({ name, wiki }) => new Option(`${name} (${wiki})`, name)));
  menu.hidden = menu.length < 2;
  menu.addEventListener("change", () => {
    history.pushState(null, "", `?${new URLSearchParams({ kb: menu.value })}${location.hash}`);
    route();
  });
  byId("example").addEventListener("click", () => replaceText({ text: knowledgeBase.example }));
  window.addEventListener("popstate", route);
  startEditor(info);
  route();
});

history.scrollRestoration = "manual";
window.addEventListener("scroll", () => view && (views[view].scrolled = window.scrollY));
for (const name of Object.keys(views)) {
  byId(`${name}-view`).addEventListener("focusin", ({ target }) => (views[name].focused = target));
}
start();
