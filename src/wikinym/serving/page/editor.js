// The text and the choices. Any change links the text again.

import { byId } from "./elements.js";
import { show } from "./result.js";
import { Refusal, call, latest } from "./server.js";

const CANDIDATES = 6;
const PAUSE_MILLISECONDS = 150;

let maxBytes;
let timer;
// A text area turns CRLF into LF. Until it is edited, the file's own text is linked, so that offsets fit the file.
let fileText = null;

function request() {
  return {
    text: fileText ?? byId("text").value.toWellFormed(),
    concepts: byId("concepts").checked,
    references: byId("references").checked,
    threshold: byId("threshold").valueAsNumber,
  };
}

export const link = latest(async (signal) => {
  clearTimeout(timer);
  const body = { ...request(), candidates: CANDIDATES };
  let reply = null;
  byId("output").ariaBusy = "true";
  try {
    if (body.text.trim()) reply = await (await call("render", { body, signal })).json();
  } finally {
    if (!signal.aborted) {
      show(reply);
      byId("output").ariaBusy = "false";
    }
  }
});

function linkSoon() {
  byId("output").ariaBusy = "true";
  clearTimeout(timer);
  timer = setTimeout(link, PAUSE_MILLISECONDS);
}

export function setText(text) {
  byId("text").value = fileText = text;
  return link();
}

const openFile = latest(async (signal, file) => {
  if (file.size > maxBytes) {
    throw new Refusal(413, `${file.name} is over the limit of ${maxBytes.toLocaleString("en")} bytes.`);
  }
  // Unlike `file.text()`, a FileReader heeds the byte order mark of UTF-16.
  const reader = new FileReader();
  reader.readAsText(file);
  await new Promise((resolve) => reader.addEventListener("loadend", resolve));
  signal.throwIfAborted();
  if (reader.error || /[\0\uFFFD]/.test(reader.result)) {
    throw new Refusal(400, `${file.name} is not text in UTF-8 or UTF-16. Save it as UTF-8, or paste its text.`);
  }
  await setText(reader.result);
});

async function download(signal, format) {
  const response = await call("download", { query: { format }, body: request(), signal });
  const anchor = document.createElement("a");
  anchor.download = response.headers.get("Content-Disposition").match(/filename="(.*)"/)[1];
  anchor.href = URL.createObjectURL(await response.blob());
  anchor.click();
  URL.revokeObjectURL(anchor.href);
}

function showThreshold() {
  byId("threshold-value").textContent = byId("threshold").valueAsNumber.toFixed(2);
}

export function startEditor(info) {
  maxBytes = info.max_body_bytes;
  byId("threshold").value = info.default_threshold;
  showThreshold();
  byId("threshold").addEventListener("input", showThreshold);
  for (const id of ["text", "concepts", "references", "threshold"]) byId(id).addEventListener("input", linkSoon);
  byId("text").addEventListener("input", () => (fileText = null));

  byId("open").addEventListener("click", () => byId("file").click());
  byId("file").addEventListener("change", ({ target }) => {
    if (target.files.length) openFile(target.files[0]);
    target.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type !== "drop") return;
      location.hash = "#link";
      openFile(event.dataTransfer.files[0]);
    });
  }
  for (const button of byId("downloads").querySelectorAll("button")) {
    button.addEventListener("click", latest((signal) => download(signal, button.value)));
  }
}
