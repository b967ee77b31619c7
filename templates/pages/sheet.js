// Keeps a sheet's typing in the browser, saves it as answers.txt and loads it back.

const byId = id => document.getElementById(id);
const { sheet: code, blank, optional } = byId("bar").dataset;
const boxes = boxesIn(document), otherLines = byId("other-lines");
const STORE = `perceptutor:${code}`;
const LONGEST_FILE = 100_000; // bytes; the grader reads no more
let atRisk = false; // there is typing that neither the browser nor a file has

function say(news) {
  byId("news").textContent = news;
}

// The file

const spelling = label => label.normalize("NFKC").replace(/[\s_.,:*`(){}-]/g, "");

// The box that a label names, however it is punctuated, and in any case if that leaves no doubt.
function nameOf(label) {
  const alike = boxes.filter(({ name }) => spelling(name).toLowerCase() === spelling(label).toLowerCase());
  return (alike.length === 1 ? alike[0] : alike.find(({ name }) => spelling(name) === spelling(label)))?.name;
}

// Each line as {label, name, value, comment, source}, joined with the lines that continue its value.
function entriesOf(text) {
  const entries = [];
  for (const line of text.split(/\r\n|\r|\n/)) {
    const [, typed, comment] = line.match(/^([^#＃]*)[#＃]?(.*)$/s);
    const last = entries.at(-1), words = keyboardSigns(typed);
    const unfinished = last?.name && (!last.value || !splitOutside(last.value, /,/));
    if (last?.name && (words ? !/[\p{L}=:]/u.test(words.replace(/sqrt|np\.array|\de/g, "")) : unfinished && !comment)) {
      last.value = `${last.value}\n${words}`.trim();
      last.comment += comment;
      last.source += `\n${line}`;
      continue;
    }
    const parts = words.split(/[\s,;](?=\d{1,3}\.[A-Za-z]\w{0,20} ?=)/);
    parts.forEach((part, i) => {
      const [, label = "", value = ""] = part.match(/^([^=:]{1,50})[=:]=?(.*)$/s) ?? [];
      const own = i === parts.length - 1 ? comment : "";
      const source = parts.length === 1 ? line : part + (own && ` #${own}`);
      entries.push({ label: label.trim(), name: nameOf(label), value: value.trim().replace(/[,;]$/, ""), comment: own, source });
    });
  }
  return entries;
}

const commented = text => text.replace(/^/gm, "# ");

function fileText() {
  const answers = readBoxes(document);
  const others = entriesOf(otherLines.value.trim()).map(({ name, source }) => (name in answers ? commented(source) : source));
  return blank
    .replace(/^(\S+) = *(#.*)$/gm, (_, name, comment) => `${`${name} = ${answers[name] ?? ""}`.padEnd(30)}  ${comment}`)
    // Up here, a stray line cannot be taken for part of an answer.
    .replace(/^sheet = .*$/m, line => [line, "", ...others].join("\n").trimEnd());
}

function load(text, filename) {
  const entries = entriesOf(text), before = readBoxes(document);
  const isSheet = entry => /^sheet/i.test(entry.label) && /^[A-Z0-9]{6}$/i.test(spelling(entry.value));
  const theirs = entries.find(isSheet)?.value ?? code;
  if (spelling(theirs).toUpperCase() !== spelling(code)) {
    return say(`${filename} is for sheet ${theirs}, and this is sheet ${code}. Nothing was loaded.`);
  }
  if (!entries.some(entry => entry.name)) {
    return say(`${filename} has no line such as “${boxes[0].name} = …”. Choose your answers.txt. Nothing was loaded.`);
  }
  const others = [], seen = new Set();
  let placed = 0;
  for (const entry of entries.filter(entry => !isSheet(entry))) {
    const { name, value, comment, source } = entry;
    const isOurs = !comment.trim() || blank.includes(`#${comment.trimEnd()}\n`);
    if (name && value && !seen.has(name)) {
      seen.add(name);
      fillBoxes(document, { [name]: "" });
      const fits = !(name in fillBoxes(document, { [name]: value }));
      placed += fits;
      if (!fits) others.push(source);
      else if (!isOurs) others.push(`# ${name}: ${comment.trim()}`);
    } else if (!isOurs || (name ? value : source.split("#")[0].trim())) {
      others.push(source);
    }
  }
  const after = readBoxes(document);
  for (const name of seen) {
    if (before[name] && before[name] !== after[name]) others.push(`# before loading, ${name} was ${before[name]}`);
  }
  const fresh = others.map(lines => lines.trimEnd()).filter(lines => !`\n${otherLines.value}\n`.includes(`\n${lines}\n`));
  otherLines.value = [otherLines.value, ...fresh].join("\n").trim();
  changed();
  say(`Loaded ${placed} ${placed === 1 ? "answer" : "answers"} from ${filename}.` +
    (others.length ? " What fits no box, or was replaced, is under “Other lines” at the end of the page." : ""));
}

// What to look at before saving

function doubtAbout(box, input) {
  if (input.options) return "";
  const entry = box.single ? entryOf(input) : input.value.trim();
  if (!entry) return textOf(box) && "is only partly filled in, so none of it can be read.";
  if (!box.single) return splitOutside(entry, /,/) && !entry.includes("#") ? "" : "has a # or a bracket without its partner.";
  if (entry.includes(",")) return `has a comma in “${entry}”. Type one number in each box, with a point for decimals.`;
  const signs = entry.replace(/sqrt|√/gi, "").replace(/([\d.])e[-+]?(?=\d)/gi, "$1");
  const isNumber = /^[-+(\d. ][-+*/^×·()\d. ]*$/.test(signs) && /[\d.)]$/.test(signs) && /\d/.test(signs) &&
    !/[\d.)] +[-+]?[\d.(]|\.\d*\./.test(signs) && splitOutside(signs, /,/);
  return isNumber ? "" : `has “${entry}” where one number belongs, such as -2, 0.5 or 1/3.`;
}

// Marks the doubtful boxes, and returns [name, what is wrong, where to mend it] for each answer.
function doubts() {
  const answers = readBoxes(document), found = [];
  for (const box of boxes) {
    const own = box.inputs.map(input => [box.name, doubtAbout(box, input), input]);
    for (const [, doubt, input] of own) input.setAttribute("aria-invalid", Boolean(doubt));
    found.push(...own.filter(([, doubt]) => doubt).slice(0, 1));
  }
  for (const { name, value } of entriesOf(otherLines.value)) {
    if (value && name in answers) found.push([name, "is also under “Other lines”. Only its box will count.", otherLines]);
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

function save() {
  const href = URL.createObjectURL(new Blob([fileText()], { type: "text/plain" }));
  Object.assign(document.createElement("a"), { href, download: "answers.txt" }).click();
  atRisk = false;
  byId("doubts").hidden = true;
  byId("save").focus();
  say("Look for answers.txt in your downloads, and hand in the newest one. Saving does not hand it in.");
}

// The browser's own copy, box by box exactly as typed

function refresh() {
  const needed = boxes.filter(box => textOf(box) || !optional.split(" ").includes(box.name));
  const filled = needed.filter(box => box.inputs.every(input => input.value.trim()));
  byId("count").textContent = `${filled.length} of ${needed.length} filled in`;
  byId("others").hidden &&= !otherLines.value;
  byId("text").value = fileText();
  if (document.querySelector('[aria-invalid="true"]')) (byId("doubts").hidden ? doubts : showDoubts)();
}

function changed() {
  refresh();
  const typed = Object.fromEntries(boxes.map(box => [box.name, box.inputs.map(input => input.value)]));
  try {
    localStorage.setItem(STORE, JSON.stringify({ typed, others: otherLines.value }));
    say("");
  } catch {
    atRisk = true;
    say("This browser cannot keep your typing. Save before you leave.");
  }
}

function restore() {
  try {
    const { typed, others } = JSON.parse(localStorage.getItem(STORE));
    for (const box of boxes) box.inputs.forEach((input, i) => (input.value = typed[box.name]?.[i] ?? ""));
    otherLines.value = others;
  } catch {
    // Nothing was kept, or nothing can be.
  }
  drawBoundaries(document);
  refresh();
}

document.addEventListener("input", event => event.target.type !== "file" && changed());
addEventListener("storage", event => event.key === STORE && restore()); // the same sheet in another tab
addEventListener("beforeunload", event => atRisk && event.preventDefault());
byId("save").onclick = () => { say(""); showDoubts() ? byId("doubts").focus() : save(); };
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
