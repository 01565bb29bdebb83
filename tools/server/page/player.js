// Plays a result, with the original or another result kept in step beside it.
import { get } from "./api.js";
import { find, formatTime, make, makeButton } from "./dom.js";

/**
 * @typedef {import("./api.js").Job} Job
 * @typedef {{title: string, url: string, start: number, speed: number}} Track
 *   Its time t shows the original's start + speed × t.
 */

// A gap up to this is closed by a change of pace, which does not stall as a seek does.
const SMALL_GAP_S = 0.3;
const SAME_TIME_S = 0.001;

const dialog = find("player", HTMLDialogElement);
const leader = find("result", HTMLVideoElement);
const follower = find("original", HTMLVideoElement);
const problem = find("player-error", HTMLElement);

/**
 * @param {Job} job
 * @returns {Track}
 */
function trackOf({ id, settings, result }) {
  return {
    title: `Job ${id}`,
    url: `api/jobs/${id}/result`,
    start: Number(settings.start || 0),
    speed: result ? result.speed : 1,
  };
}

/**
 * @param {Track} led
 * @param {Track} following
 */
function keepInStep(led, following) {
  if (!follower.readyState || follower.error) return;

  const wanted = (led.start + led.speed * leader.currentTime - following.start) / following.speed;
  const gap = wanted - follower.currentTime;
  const isMoving = !leader.paused && !leader.seeking &&
    leader.readyState > leader.HAVE_CURRENT_DATA && wanted >= 0 && wanted < follower.duration;
  const rate = leader.playbackRate * led.speed / following.speed;

  if (!isMoving) follower.pause();
  if (Math.abs(gap) > (isMoving ? SMALL_GAP_S : SAME_TIME_S) && !(isMoving && follower.seeking)) {
    follower.currentTime = Math.max(wanted, 0);
  } else if (isMoving) {
    // Browsers refuse a rate outside these bounds.
    follower.playbackRate = Math.min(Math.max(rate * (1 + gap), 1 / 16), 16);
  }
  // A pause that overtakes the start rejects it, which is no fault.
  if (isMoving && follower.paused) follower.play().catch(() => undefined);
}

/**
 * A browser that knows only the sound's codec reports no error.
 * @param {HTMLVideoElement} video
 * @param {string} url
 * @param {string} advice
 */
function load(video, url, advice) {
  video.onerror = video.onloadedmetadata = () => {
    if (video.error || !video.videoWidth) problem.textContent = advice;
  };
  video.src = url;
}

/** @param {Job} job */
async function showKeyFrames(job) {
  /** @type {{time: number, name: string}[]} */
  const frames = await get(`jobs/${job.id}/key-frames`);

  find("key-frames", HTMLElement).replaceChildren(...frames.map(({ time, name }) => {
    const text = formatTime(time, 1);
    const button = makeButton(text, `Go to ${text}`, () => { leader.currentTime = time; });

    button.prepend(...[`input/${name}`, name].map((path) =>
      make("img", { loading: "lazy", alt: "", src: `api/jobs/${job.id}/key-frames/${path}` })));
    return button;
  }));
}

/**
 * @param {Job} job
 * @param {Job[]} others Those that are results of the same video can take the original's place.
 */
export async function play(job, others) {
  const video = job.settings.video;
  const led = trackOf(job);
  const menu = find("beside", HTMLSelectElement);
  const tracks = [
    { title: "Original", url: `api/files/${video}`, start: 0, speed: 1 },
    ...others.filter((o) => o.result && o.id !== job.id && o.settings.video === video).map(trackOf),
  ];
  const follow = () => keepInStep(led, tracks[menu.selectedIndex]);
  const loadFollower = () => {
    const { title, url } = tracks[menu.selectedIndex];

    if (leader.videoWidth || !leader.readyState) problem.textContent = "";
    find("original-title", HTMLElement).textContent = title;
    load(follower, url, "This browser cannot play the first video. " +
      "Queue the original with no filters, and choose that job under Beside.");
  };

  await showKeyFrames(job);
  find("player-title", HTMLElement).textContent = `Job ${job.id}: ${job.name}`;
  menu.replaceChildren(...tracks.map(({ title }) => new Option(title)));
  menu.onchange = loadFollower;
  load(leader, led.url, "This browser cannot play the result. Download it, or map HDR to SDR.");
  loadFollower();
  leader.onplaying = leader.onpause = leader.onwaiting = leader.onseeking = leader.onseeked =
    leader.ontimeupdate = leader.onratechange = follower.onloadeddata = follow;
  dialog.onclose = () => {
    for (const side of [leader, follower]) {
      side.removeAttribute("src");
      side.load();
    }
  };
  dialog.showModal();
}
