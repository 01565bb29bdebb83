// The server's JSON API, and the shapes of what it sends.

/**
 * @typedef {string | number | boolean} Value
 * @typedef {{element: string, [property: string]: Value}} Filter
 * @typedef {{video: number, filters?: Filter[], start?: number, end?: number, size?: string,
 *   quality?: number, subtitles?: number, "subtitles-charset"?: string, sdr?: boolean,
 *   salvage?: boolean}} Settings
 * @typedef {{name: string, summary: string, type: string, default: Value | null, min: number,
 *   max: number, choices: string[], kind: string}} Property The last four depend on the type.
 * @typedef {{name: string, summary: string, properties: Property[]}} ElementKind
 * @typedef {{name: string, summary: string, filters: Filter[]}} Preset
 * @typedef {{elements: ElementKind[], presets: Preset[], upload_room: number}} Catalog
 * @typedef {{id: number, kind: string, name: string, size: number, width: number, height: number,
 *   duration: number | null}} Upload
 * @typedef {{width: number, height: number, duration: number, speed: number,
 *   elapsed: number}} Result
 * @typedef {{id: number, name: string, state: string, settings: Settings, device: string | null,
 *   progress: number | null, fps: number | null, seconds_left: number | null, notes: string[],
 *   error: string | null, result: Result | null}} Job
 */

const UNREACHABLE = "The server does not answer. See that it is running.";

/**
 * Throws an Error with the server's own message.
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
export async function request(method, path, body) {
  const response = await fetch(`api/${path}`, { method, body: body && JSON.stringify(body) })
    .catch(() => Promise.reject(new Error(UNREACHABLE)));

  if (response.ok) return response;
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  throw new Error(answer.error);
}

/** @param {string} path */
export async function get(path) {
  return (await request("GET", path)).json();
}
