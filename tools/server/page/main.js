// Starts the page.
import { get } from "./api.js";
import { startChain } from "./chain.js";
import { find, hideError, showError } from "./dom.js";
import { startFiles } from "./files.js";
import { refreshJobs, startJobs } from "./jobs.js";
import { startTuner, tune } from "./tuner.js";

find("alert-close", HTMLElement).onclick = hideError;
startTuner(refreshJobs);
Promise.all([get("catalog").then(startChain), startFiles(tune), startJobs()]).catch(showError);
