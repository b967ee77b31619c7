// A sheet's answers.txt: written from the boxes, and loaded back into them.

const spelling = label => label.normalize("NFKC").replace(/[\s_.,:*`(){}-]/g, "");

// The box that a label names, however it is punctuated, and in any case if that leaves no doubt.
function nameOf(label) {
  const alike = [...boxes.keys()].filter(name => spelling(name).toLowerCase() === spelling(label).toLowerCase());
  return alike.length === 1 ? alike[0] : alike.find(name => spelling(name) === spelling(label));
}

const isWritten = name => ["prose", "sketch", "upload"].includes(boxes.get(name)?.dataset.form);

// Each line as {label, name, value, comment, source}, joined with the lines that continue its value.
function entriesOf(text) {
  const entries = [];
  for (const line of text.split(/\r\n|\r|\n/)) {
    const [, typed, comment] = line.match(/^([^#＃]*)[#＃]?(.*)$/s);
    const last = entries.at(-1), words = keyboardSigns(typed);
    if (line.startsWith("|") && isWritten(last?.name)) {
      last.value = `${last.value}${last.value && "\n"}${line.replace(/^\| ?/, "")}`;
      last.source += `\n${line}`;
      continue;
    }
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

// Fills in the blank lines of answers.txt, or of a notebook's cell.
function withAnswers(text) {
  const answers = readBoxes(document);
  return text.replace(/^(\d\S+) = *(#.*)$/gm, (_, name, comment) => {
    const text = answers[name] ?? "";
    // Behind bars, no line of prose can be taken for an answer or a comment.
    const [beside, below] = isWritten(name) && text ? ["", `\n${text.replace(/^/gm, "| ").replaceAll('"""', '"')}`] : [text, ""];
    return `${`${name} = ${beside}`.padEnd(30)}  ${comment}${below}`;
  });
}

function fileText() {
  const answers = readBoxes(document);
  const others = entriesOf(otherLines.value.trim()).map(({ name, source }) => (name in answers ? commented(source) : source));
  // Up here, a stray line cannot be taken for part of an answer.
  return withAnswers(blank).replace(/^sheet = .*$/m, line => [line, "", ...others].join("\n").trimEnd());
}

function load(text, filename) {
  const entries = entriesOf(text), before = readBoxes(document);
  const isSheet = entry => /^sheet/i.test(entry.label) && /^[A-Z0-9]{6}$/i.test(spelling(entry.value));
  const theirs = entries.find(isSheet)?.value ?? code;
  if (spelling(theirs).toUpperCase() !== spelling(code)) {
    return say(`${filename} is for sheet ${theirs}, and this is sheet ${code}. Nothing was loaded.`);
  }
  if (!entries.some(entry => entry.name)) {
    return say(`${filename} has no line such as “${[...boxes.keys()][0]} = …”. Choose your answers.txt. Nothing was loaded.`);
  }
  const others = [], seen = new Set();
  let placed = 0;
  for (const entry of entries.filter(entry => !isSheet(entry))) {
    const { name, value, comment, source } = entry;
    const isOurs = !comment.trim() || blank.includes(`#${comment.trimEnd()}\n`);
    if (name && value && !seen.has(name)) {
      seen.add(name);
      fillBox(boxes.get(name), "");
      const fits = fillBox(boxes.get(name), value);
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
  drawBoundaries(document);
  changed();
  say(`Loaded ${placed} ${placed === 1 ? "answer" : "answers"} from ${filename}.` +
    (others.length ? " What fits no box, or was replaced, is under “Other lines” at the end of the page." : ""));
}
