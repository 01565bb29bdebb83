// Uploads files, lists them, and keeps the choice of a video.
import { get, request } from "./api.js";
import { find, formatSize, formatTime, make, makeButton, messageOf } from "./dom.js";

/** @typedef {import("./api.js").Upload} Upload */

/** @type {Record<string, string>} */
const KINDS = { lut: "colour table", picture: "picture", subtitles: "subtitles" };

/** @type {Upload[]} */
let files = [];
/** @type {Upload | undefined} */
let chosen;
/** @type {(video: Upload | undefined) => void} */
let onChosen;
// One upload at a time, since a browser has few connections, and the stills need some.
let sending = Promise.resolve();
let latestRequest = 0;

/**
 * Offers the uploads of the kind in the menu's data-kind.
 * @param {HTMLSelectElement} menu
 */
export function fillMenu(menu) {
  const value = menu.value;
  const offered = files.filter((file) => file.kind === menu.dataset.kind);

  menu.replaceChildren(new Option("None", ""),
    ...offered.map((file) => new Option(file.name, `${file.id}`)));
  if (offered.some((file) => `${file.id}` === value)) menu.value = value;
  else if (value) menu.dispatchEvent(new Event("input", { bubbles: true }));
}

/** @param {Upload | undefined} video */
function choose(video) {
  const isNew = (video && video.id) !== (chosen && chosen.id);

  chosen = video;
  if (isNew) onChosen(video);
}

/** @param {Upload} file */
function makeRow(file) {
  const length = file.duration ? `, ${formatTime(file.duration)}` : "";
  const what = KINDS[file.kind] || `${file.width}×${file.height}${length}`;
  const about = make("label", { class: "about" }, ` ${file.name} `,
    make("span", { class: "detail" }, `${what}, ${formatSize(file.size)}`));

  if (file.kind === "video") {
    const radio = make("input", { type: "radio", name: "video" });

    radio.checked = file === chosen;
    radio.onchange = () => choose(file);
    about.prepend(radio);
  }
  return make("li", {}, about, makeButton("Delete", `Delete ${file.name}`, async () => {
    if (!confirm(`Delete ${file.name} from the server?`)) return;
    await request("DELETE", `files/${file.id}`).finally(refresh);
    find("files-title", HTMLElement).focus();
  }));
}

// While the files are the same, so are the rows and the menus, to keep the keyboard's focus.
async function refresh() {
  const number = ++latestRequest;
  const found = await get("files");

  if (number !== latestRequest || JSON.stringify(found) === JSON.stringify(files)) return;
  files = found;

  const videos = files.filter((file) => file.kind === "video");
  choose(videos.find((video) => chosen && video.id === chosen.id) || videos[0]);
  find("files", HTMLElement).replaceChildren(...files.map(makeRow));
  for (const menu of document.querySelectorAll("select")) if (menu.dataset.kind) fillMenu(menu);
}

/**
 * fetch() cannot tell how much it has sent.
 * @param {File} file
 * @param {HTMLProgressElement} bar
 * @param {AbortSignal} signal
 */
async function send(file, bar, signal) {
  const room = (await get("catalog")).upload_room;
  const transfer = new XMLHttpRequest();

  if (signal.aborted) return;
  if (file.size > room) throw new Error(`The server can take only ${formatSize(room)}.`);
  signal.onabort = () => transfer.abort();
  transfer.upload.onprogress = (event) => { bar.value = event.loaded / (event.total || 1); };
  transfer.upload.onload = () => bar.removeAttribute("value");
  transfer.responseType = "json";
  transfer.open("PUT", `api/files/${encodeURIComponent(file.name)}`);
  await new Promise((resolve) => {
    transfer.onloadend = resolve;
    transfer.send(file);
  });
  if (signal.aborted) return;
  if (!transfer.response) throw new Error("The file cannot be read, or the connection broke.");
  if (transfer.response.error) throw new Error(transfer.response.error);
  await refresh();
}

/** @param {File} file */
function upload(file) {
  const stop = new AbortController();
  const bar = make("progress", { value: 0, "aria-label": `Upload of ${file.name}` });
  const button = makeButton("Cancel", `Cancel ${file.name}`, () => {
    stop.abort();
    row.remove();
  });
  const row = make("li", {}, make("div", { class: "about" }, file.name, bar), button);

  find("uploads", HTMLElement).append(row);
  sending = sending.then(() => send(file, bar, stop.signal)).then(() => row.remove(), (error) => {
    bar.replaceWith(make("p", { class: "error", role: "alert" }, messageOf(error)));
    button.textContent = "Dismiss";
    button.setAttribute("aria-label", `Dismiss ${file.name}`);
  });
}

/** @param {(video: Upload | undefined) => void} listener Gets each video that is chosen. */
export function startFiles(listener) {
  const picker = find("picker", HTMLInputElement);

  onChosen = listener;
  picker.onchange = () => {
    Array.from(picker.files || []).forEach(upload);
    picker.value = "";
  };
  // Anywhere on the page, since a drop that missed would make the browser leave it.
  document.ondragover = (event) => {
    event.preventDefault();
    document.body.classList.add("dragging");
  };
  document.ondragleave = () => document.body.classList.remove("dragging");
  document.ondrop = (event) => {
    event.preventDefault();
    document.body.classList.remove("dragging");
    Array.from(event.dataTransfer ? event.dataTransfer.files : []).forEach(upload);
  };
  window.addEventListener("beforeunload", (event) => {
    if (document.querySelector("#uploads progress")) event.preventDefault();
  });
  // Another tab or another person may have changed them. The jobs' list tells of a silent server.
  const catchUp = () => refresh().catch(() => undefined);
  window.addEventListener("focus", catchUp);
  document.addEventListener("visibilitychange", catchUp);
  return refresh();
}
