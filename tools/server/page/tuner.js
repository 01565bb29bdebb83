// Reads the settings, keeps the two stills up with them, and queues the job.
import { request } from "./api.js";
import { getChain } from "./chain.js";
import { attempt, find, formatTime, messageOf, parseTime } from "./dom.js";

/** @typedef {import("./api.js").Settings} Settings */

// The last frame begins before the video's end.
const LAST_FRAME_S = 0.1;
// How far the slider goes in a bare stream, which tells no length.
const UNKNOWN_LENGTH_S = 60;
const TIME_STEPS = 500;

const form = find("settings", HTMLFormElement);
const time = find("time", HTMLInputElement);
const stills = find("stills", HTMLElement);
const before = find("before", HTMLImageElement);
const after = find("after", HTMLImageElement);
/** @type {import("./api.js").Upload | undefined} */
let video;

/** @param {string} id */
const field = (id) => find(id, HTMLInputElement);
/** @param {string} id */
const readTime = (id) => (field(id).value ? parseTime(field(id).value) : undefined);

/**
 * Those that decide a frame's look. JSON leaves out what is undefined.
 * @param {number} id The video's.
 * @returns {Settings}
 */
function readPicture(id) {
  const subtitles = Number(find("subtitles", HTMLSelectElement).value) || undefined;

  return {
    video: id,
    filters: getChain(),
    size: find("size", HTMLSelectElement).value || undefined,
    subtitles,
    "subtitles-charset": (subtitles && field("subtitles-charset").value.trim()) || undefined,
    sdr: field("sdr").checked || undefined,
    salvage: field("salvage").checked || undefined,
  };
}

/**
 * Returns the first image that does not show what the controls say, with what it should show.
 * @returns {[HTMLImageElement, Settings] | undefined}
 */
function findStale() {
  if (!video) return undefined;

  const wanted = { ...readPicture(video.id), start: time.valueAsNumber };
  const plain = { video: video.id, start: wanted.start, salvage: wanted.salvage };
  /** @type {[HTMLImageElement, Settings][]} */
  const pairs = [[before, plain], [after, wanted]];
  return pairs.find(([image, settings]) => image.dataset.shows !== JSON.stringify(settings));
}

/**
 * The link around the image opens it at full size.
 * @param {HTMLImageElement} image
 * @param {Blob} [picture]
 */
function show(image, picture) {
  const link = image.parentElement;

  if (!link) return;
  URL.revokeObjectURL(image.src);
  if (picture) {
    image.src = URL.createObjectURL(picture);
    link.setAttribute("href", image.src);
  } else {
    image.removeAttribute("src");
    link.removeAttribute("href");
  }
}

// One request at a time, so that a drag skips the values that it has passed meanwhile.
async function updateStills() {
  const problem = find("still-error", HTMLElement);

  find("time-text", HTMLElement).textContent = formatTime(time.valueAsNumber, 2);
  if (stills.getAttribute("aria-busy") === "true") return;
  for (let stale = findStale(); stale; stale = findStale()) {
    const [image, settings] = stale;

    stills.setAttribute("aria-busy", "true");
    image.dataset.shows = JSON.stringify(settings);
    try {
      show(image, await (await request("POST", "still", settings)).blob());
      problem.textContent = "";
    } catch (error) {
      show(image);
      problem.textContent = messageOf(error);
    }
  }
  stills.setAttribute("aria-busy", "false");
  // What failed is asked for again at the next change.
  for (const image of [before, after]) if (!image.src) delete image.dataset.shows;
}

/** @param {import("./api.js").Upload | undefined} chosen */
export function tune(chosen) {
  video = chosen;
  find("tuner", HTMLElement).hidden = !video;
  if (!video) return;

  const last = Math.max((video.duration || UNKNOWN_LENGTH_S) - LAST_FRAME_S, 0);
  stills.style.setProperty("--shape", `${video.width} / ${video.height}`);
  for (const image of [before, after]) {
    show(image);
    delete image.dataset.shows;
  }
  time.max = `${last}`;
  time.step = `${Math.max(Math.round(100 * last / TIME_STEPS), 4) / 100}`;
  time.value = "0";
  field("start").value = field("end").value = "";
  updateStills();
}

/** @param {() => void} onQueued */
export function startTuner(onQueued) {
  time.oninput = updateStills;
  form.oninput = () => {
    find("queued", HTMLElement).textContent = "";
    updateStills();
  };
  // Enter in a field would otherwise queue a job.
  form.onkeydown = (event) => {
    if (event.key === "Enter" && event.target instanceof HTMLInputElement) event.preventDefault();
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    attempt(async () => {
      if (!video) return;

      const response = await request("POST", "jobs", {
        ...readPicture(video.id),
        quality: field("quality").valueAsNumber,
        start: readTime("start"),
        end: readTime("end"),
      });
      find("queued", HTMLElement).textContent = `Queued as job ${(await response.json()).id}.`;
      onQueued();
    });
  };
}
