// One page of the jobs. It asks the server again only while one of them is unfinished.
import { get, request } from "./api.js";
import { find, formatTime, make, makeButton, messageOf } from "./dom.js";
import { play } from "./player.js";

/** @typedef {import("./api.js").Job} Job */

const PAGE = 50;
const POLL_MS = 1000;

const list = find("jobs", HTMLElement);
const stateMenu = find("state", HTMLSelectElement);
/** @type {Job[]} */
let jobs = [];
/** @type {number[]} For each step to an older page, the id that it begins below. */
let pages = [];
let timer = 0;
let latestRequest = 0;

/** @param {Job} job */
const isUnfinished = ({ state }) => state === "queued" || state === "running";

/** @param {import("./api.js").Settings} settings */
function describeSettings({ filters = [], size, quality, start, end }) {
  const chain = filters.map(({ element, ...values }) =>
    [element, ...Object.entries(values).map((pair) => pair.join("="))].join(" "));

  return [
    chain.join(" ! ") || "no filters",
    size && `size ${size}`,
    quality !== undefined && `quality ${quality}`,
    start && `from ${formatTime(Number(start), 1)}`,
    end && `to ${formatTime(Number(end), 1)}`,
  ].filter(Boolean).join(" · ");
}

/** @param {Job} job */
function describeProgress({ progress, fps, seconds_left: left, result, device }) {
  return [
    result && `${result.width}×${result.height}, in ${formatTime(result.elapsed)}`,
    !result && progress && `${Math.floor(100 * progress)}%`,
    fps && `${fps.toFixed(fps < 10 ? 1 : 0)} frames/s`,
    left !== null && `${formatTime(left)} left`,
    device && `on ${device}`,
  ].filter(Boolean).join(" · ");
}

/** @param {Job} job */
function makeAbout(job) {
  const bar = make("progress", { "aria-label": `Progress of job ${job.id}` });

  if (job.progress) bar.value = job.progress;
  return [
    make("p", {}, `${job.id}. ${job.name} `, make("span", { class: "state" }, job.state), " ",
      make("span", { class: "detail" }, describeProgress(job))),
    make("p", { class: "detail" }, describeSettings(job.settings)),
    ...(job.state === "running" ? [bar] : []),
    ...job.notes.map((note) => make("p", { class: "detail" }, `Note: ${note}`)),
    make("p", { class: "error" }, job.error || ""),
  ];
}

/** @param {Job} job */
function makeActions(job) {
  /** @type {(text: string, method: string, path: string, question?: string) => HTMLElement} */
  const makeAction = (text, method, path, question) =>
    makeButton(text, `${text} job ${job.id}`, async () => {
      if (question && !confirm(question)) return;
      await request(method, `jobs/${job.id}${path}`).finally(refreshJobs);
    });
  const remove = makeAction("Delete", "DELETE", "", `Delete job ${job.id} and its result?`);

  if (isUnfinished(job)) return [makeAction("Cancel", "POST", "/cancel")];
  if (job.state !== "done") return [makeAction("Retry", "POST", "/retry"), remove];
  return [
    makeButton("Compare", `Compare job ${job.id}`, () => play(job, jobs)),
    make("a", {
      class: "button", href: `api/jobs/${job.id}/result`, download: "",
      "aria-label": `Download job ${job.id}`,
    }, "Download"),
    remove,
  ];
}

/**
 * A row is kept, and so are its buttons while its state lasts, to keep the keyboard's focus.
 * @param {Job} job
 * @param {Element | null} place The row that it belongs before, unless it is that row.
 */
function showJob(job, place) {
  const row = document.getElementById(`job-${job.id}`) ||
    make("li", { id: `job-${job.id}` },
      make("div", { class: "about" }), make("div", { class: "actions" }));
  const [about, actions] = row.children;
  const text = JSON.stringify(job);

  if (row !== place) list.insertBefore(row, place);
  if (row.dataset.shows !== text) about.replaceChildren(...makeAbout(job));
  row.dataset.shows = text;
  if (row.className !== job.state) {
    const hadFocus = actions.contains(document.activeElement);
    const buttons = makeActions(job);

    row.className = job.state;
    actions.replaceChildren(...buttons);
    if (hadFocus) buttons[0].focus();
  }
}

/** @param {Job[]} found One more than a page, if there are older ones. */
function showJobs(found) {
  jobs = found.slice(0, PAGE);
  for (const row of Array.from(list.children)) {
    if (jobs.some((job) => row.id === `job-${job.id}`)) continue;
    if (row.contains(document.activeElement)) find("jobs-title", HTMLElement).focus();
    row.remove();
  }
  jobs.forEach((job, i) => showJob(job, list.children.item(i)));
  find("older", HTMLElement).hidden = found.length <= PAGE;
  find("newer", HTMLElement).hidden = pages.length === 0;
}

export async function refreshJobs() {
  const query = new URLSearchParams({ limit: `${PAGE + 1}` });
  const notice = find("jobs-notice", HTMLElement);
  const number = ++latestRequest;

  if (stateMenu.value) query.set("state", stateMenu.value);
  if (pages.length) query.set("before", `${pages[pages.length - 1]}`);

  /** @type {Job[] | string} */
  const found = await get(`jobs?${query}`).catch(messageOf);
  if (number !== latestRequest) return;
  if (typeof found === "string") {
    notice.textContent = found;
  } else {
    notice.textContent = found.length ? "" : "There are none.";
    showJobs(found);
  }
  schedulePoll();
}

function schedulePoll() {
  clearTimeout(timer);
  if (!document.hidden && jobs.some(isUnfinished)) timer = setTimeout(refreshJobs, POLL_MS);
}

/** @param {number[]} wanted */
function turnTo(wanted) {
  pages = wanted;
  refreshJobs();
}

export function startJobs() {
  stateMenu.onchange = () => turnTo([]);
  find("older", HTMLElement).onclick = () => turnTo([...pages, jobs[jobs.length - 1].id]);
  find("newer", HTMLElement).onclick = () => turnTo(pages.slice(0, -1));
  document.onvisibilitychange = window.onfocus = refreshJobs;
  return refreshJobs();
}
