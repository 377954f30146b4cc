// The list of saved files, where the player takes them out, puts them in and deletes them.

import { Arrivals, downloadName, shownName } from "./added.js";
import { element } from "./screens.js";
import { nameOf } from "./store.js";

const MOST_BYTES = 2 ** 28;
const dialog = element("files");
let refresh = () => {};

// Resolves once it is closed. The game does not start before, in case a file keeps it from that.
export const closed = () =>
  dialog.open && new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));

for (const id of ["open-files", "cover-files", "notice-files"]) {
  element(id).onclick = () => {
    dialog.showModal();
    document.dispatchEvent(new Event("pausechange"));
    refresh("");
  };
}
dialog.addEventListener("close", () => {
  element("canvas").focus({ preventScroll: true });
  document.dispatchEvent(new Event("pausechange"));
});
element("add-save").onclick = () => element("chosen-save").click();

const reasonOf = (error) => (error?.name === "QuotaExceededError" ? "its storage is full" : error?.message);

// `check(data, isSettings, replaces)` gives what is wrong with a file, or "" if it is sound.
export function offerFiles(FS, roots, mirror, check) {
  const arrivals = new Arrivals(FS, mirror, roots);
  const labelOf = (path) => shownName(path, mirror.paths);
  let [answer, shown, isDismissed] = ["", "", false];

  refresh = (news = answer) => {
    answer = news;
    isDismissed &&= mirror.hasUnstoredFiles;
    element("notice").hidden = !mirror.hasUnstoredFiles || isDismissed;
    const reason = reasonOf(mirror.problem);
    element("notice-text").textContent = `This browser is not keeping your progress: ${reason}.`;
    element("files-answer").textContent = answer;
    if (!dialog.open) return;
    // Rows that are replaced lose the focus, and a click that is under way.
    const [rows, before] = [mirror.paths.map(rowOf), shown];
    shown = rows.map((row) => row.outerHTML).join();
    if (shown !== before) element("file-list").replaceChildren(...rows);
    const where = mirror.problem ? `This browser is not keeping them: ${reason}.` : "They are kept in this browser.";
    const advice = rows.length ? " Click one to download it." : "";
    element("files-note").textContent = rows.length || mirror.problem ? where + advice : "There are none yet.";
  };

  function rowOf(path) {
    const row = element("file-row").content.firstElementChild.cloneNode(true);
    const [link, time, remove] = row.children;
    row.dataset.path = path;
    link.textContent = labelOf(path);
    link.download = downloadName(path, mirror.paths);
    link.onclick = () => {
      link.href = URL.createObjectURL(new Blob([FS.readFile(path)], { type: "application/octet-stream" }));
      setTimeout(URL.revokeObjectURL, 60_000, link.href);
    };
    time.textContent = FS.lstat(path).mtime.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    remove.ariaLabel = `Delete ${link.textContent}`;
    remove.onclick = () => {
      if (!confirm(`Delete ${link.textContent}?`)) return;
      FS.unlink(path);
      mirror.look();
      refresh(`${link.textContent} has been deleted.`);
    };
    return row;
  }

  async function add(file) {
    if (file.size > MOST_BYTES) return `${file.name} is too large: at most ${MOST_BYTES >> 20} MB.`;
    const data = new Uint8Array(await file.arrayBuffer());
    const isSettingsFile = /\.json$/i.test(file.name);
    const twins = arrivals.twinsOf(file.name, isSettingsFile);
    const flaw = check(data, isSettingsFile, twins.length > 0);
    const sentence = flaw.startsWith("it ") ? file.name + flaw.slice(2) : `${file.name}: ${flaw}`;
    if (flaw) return `${sentence}. It has not been added.`;
    const twin = twins.find((path) => confirm(`Replace ${labelOf(path)}?`));
    // "level (2).save" may be a save of its own, and no copy of "level.save".
    const mayBeApart = !isSettingsFile && twins.every((path) => nameOf(path) !== file.name);
    if (twin) {
      FS.unlink(twin); // so that Python sees a new file
      FS.writeFile(twin, data);
    } else if (!twins.length || (mayBeApart && confirm(`Add it as ${file.name}?`))) {
      arrivals.add(file.name, data, isSettingsFile, twins.length > 0);
    } else {
      return "";
    }
    mirror.look();
    return `${file.name} has been added.`;
  }

  element("chosen-save").onchange = async ({ target }) => {
    const answers = [];
    for (const file of [...target.files]) {
      answers.push(await add(file).catch((error) => `${file.name} has not been added: ${error.message}`));
    }
    target.value = "";
    refresh(answers.join(" "));
  };
  element("notice-close").onclick = () => {
    isDismissed = true;
    refresh();
    element("canvas").focus({ preventScroll: true });
  };
  element("add-save").disabled = false;
  mirror.addEventListener("change", () => refresh());
  refresh();
}
