// Starts the page, and switches between its two views and between knowledge bases.

import { browse } from "./browser.js";
import { link, setText, startEditor } from "./editor.js";
import { byId, counted } from "./elements.js";
import { call, latest } from "./server.js";

function route() {
  const [path, query] = location.hash.split("?");
  const current = path === "#browse" ? "browse" : "link";
  for (const view of ["link", "browse"]) {
    byId(`${view}-view`).hidden = view !== current;
    byId(`${view}-tab`).ariaCurrent = view === current ? "page" : null;
  }
  const parameters = new URLSearchParams(query);
  if (current === "browse") browse(parameters.get("name"), parameters.get("id"));
}

const start = latest(async (signal) => {
  const info = await (await call("info", { signal })).json();
  const menu = byId("kb");
  const chosen = () => info.knowledge_bases[menu.selectedIndex];
  const showChosen = () => {
    const { wiki, language, dump_date: date, entities, licence } = chosen();
    const facts = [date ? `${wiki} of ${date}` : wiki, counted(entities, "entity", "entities")];
    byId("source").textContent = `${facts.join(", ")}. Licence of its text: ${licence}.`;
    byId("text").lang = byId("result").lang = language;
    route();
    link();
  };
  menu.append(...info.knowledge_bases.map(({ name, wiki }) => new Option(`${name} (${wiki})`, name)));
  menu.hidden = menu.length < 2;
  menu.addEventListener("change", showChosen);
  byId("example").addEventListener("click", () => setText(chosen().example));
  window.addEventListener("hashchange", route);
  startEditor(info);
  showChosen();
});

start();
