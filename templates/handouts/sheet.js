// Keeps a sheet's typing in the browser, and saves it once any doubts have been pointed out.

const byId = id => document.getElementById(id);
const { sheet: code, blank, optional, personal } = byId("bar").dataset;
const boxes = new Map(boxesIn(document).map(box => [box.dataset.field, box])), otherLines = byId("other-lines");
// The class page says who is typing, since several students may have the same sheet.
const STORE = `perceptutor:${code}${window.typist ?? ""}`;
const LONGEST_FILE = 100_000; // bytes; the grader reads no more
let atRisk = false; // there is typing that would be gone if this tab were closed

function say(news) {
  byId("news").textContent = news;
}

// Marks the doubtful boxes, and returns [name, what is wrong, where to mend it] for each answer.
function doubts() {
  const answers = readBoxes(document), found = [];
  for (const [name, box] of boxes) {
    const own = inputsOf(box).map(input => [name, doubtAbout(box, input), input]);
    for (const [, doubt, input] of own) input.setAttribute("aria-invalid", Boolean(doubt));
    found.push(...own.filter(([, doubt]) => doubt).slice(0, 1));
  }
  for (const { name, value } of entriesOf(otherLines.value)) {
    if (value && name in answers) found.push([name, "is also under “Other lines”. Only its box will count.", otherLines]);
  }
  if (!Object.keys(answers).length && !otherLines.value) {
    const [[name, box]] = boxes;
    found.push([name, "is blank, and so is every other answer.", inputsOf(box)[0]]);
  }
  return found;
}

function showDoubts() {
  const found = doubts();
  byId("doubts").hidden = !found.length;
  byId("doubts").querySelector("ul").replaceChildren(...found.map(([name, doubt, input]) => {
    const item = document.createElement("li");
    const onclick = () => { input.focus(); input.scrollIntoView({ block: "start", inline: "center" }); };
    item.append(Object.assign(document.createElement("button"), { type: "button", textContent: name, onclick }), ` ${doubt}`);
    return item;
  }));
  return found.length;
}

function blanks() {
  const elsewhere = [...optional.split(" "), ...entriesOf(otherLines.value).map(({ name, value }) => value && name)];
  return [...boxes.keys()].filter(name => !textOf(boxes.get(name)) && !elsewhere.includes(name));
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

// No browser tells a page whether a download was allowed, and a platform's viewer may block it.
function save() {
  download("answers.txt", fileText());
  const inViewer = window !== top, left = blanks();
  atRisk &&= inViewer;
  byId("as-text").open ||= inViewer;
  byId("doubts").hidden = true;
  byId("save").focus();
  say((left.length ? `Still blank: ${left.slice(0, 8).join(", ")}${left.length > 8 ? ` and ${left.length - 8} more` : ""}. ` : "") +
    "Check that answers.txt is in your downloads, and hand in the newest one. If it is not there, copy its text from the end of this page.");
}

function askToSave() {
  say("");
  if (showDoubts()) byId("doubts").focus();
  else save();
}

// The browser's own copy. It lasts as long as the tab, unless the student says that the computer is theirs.

function refresh() {
  showForms(document);
  const needed = [...boxes].filter(([name, box]) => textOf(box) || !optional.split(" ").includes(name));
  const filled = needed.filter(([, box]) => textOf(box) && !inputsOf(box).some(input => doubtAbout(box, input)));
  byId("count").textContent = `${filled.length} of ${needed.length} filled in`;
  byId("others").hidden &&= !otherLines.value;
  byId("text").value = fileText();
  if (!byId("doubts").hidden) showDoubts();
  else if (document.querySelector('[aria-invalid="true"]')) doubts();
}

function changed() {
  refresh();
  const lasting = byId("keep").checked;
  atRisk = !lasting && Object.keys(readBoxes(document)).length > 0;
  try {
    (lasting ? sessionStorage : localStorage).removeItem(STORE);
    (lasting ? localStorage : sessionStorage).setItem(STORE, JSON.stringify({ typed: snapshot(document), others: otherLines.value }));
    say(atRisk ? "Your typing is kept until you close this tab. Save before you leave." : "");
  } catch {
    atRisk = true;
    say("This browser cannot keep your typing. Save before you leave.");
  }
}

function restore() {
  let kept = null;
  byId("keep").checked = personal !== undefined;
  try {
    const [passing, lasting] = [sessionStorage, localStorage].map(store => store.getItem(STORE));
    if (passing || lasting) byId("keep").checked = !passing;
    kept = JSON.parse(passing ?? lasting);
  } catch {
    // Nothing can be kept here.
  }
  restoreBoxes(document, kept?.typed ?? {});
  otherLines.value = kept?.others ?? "";
  atRisk = Boolean(kept) && !byId("keep").checked;
  refresh();
}

// It takes a second press, since a platform's viewer may block confirm().
function clear() {
  const button = byId("clear"), sure = "armed" in button.dataset;
  button.toggleAttribute("data-armed", !sure);
  button.textContent = sure ? "Clear my typing" : "Press again to clear every answer";
  if (!sure) return;
  try {
    for (const store of [sessionStorage, localStorage]) store.removeItem(STORE);
  } catch {
    // Nothing was kept.
  }
  restore();
  say("Your typing is cleared from this browser. Delete any answers.txt from its downloads too.");
}

document.addEventListener("input", event => event.target.type !== "file" && changed());
addEventListener("storage", event => event.key === STORE && event.newValue && restore()); // the same sheet in another tab
addEventListener("beforeunload", event => atRisk && event.preventDefault());
byId("save").onclick = askToSave;
byId("clear").onclick = clear;
byId("anyway").onclick = save;
byId("load").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => {
  const [file] = target.files, reader = new FileReader(); // unlike file.text(), it reads UTF-16 too
  if (!file) return;
  // One zero byte, saved again, would make the whole file unreadable as text.
  reader.onload = () => load(reader.result.replaceAll("\0", ""), file.name);
  reader.onerror = () => say(`${file.name} could not be opened. Nothing was loaded.`);
  if (file.size > LONGEST_FILE) say(`${file.name} is too large to be an answers.txt. Nothing was loaded.`);
  else reader.readAsText(file);
  target.value = ""; // so that the same file can be chosen again
};
restore();
