// Reads what is typed or pasted into a box. It accepts less than the grader does, and never more.

function keyboardSigns(text) {
  return text.replace(/[−–—]/g, "-").replace(/[！-～]/g, sign => sign.normalize("NFKC")).replace(/\p{Cf}/gu, "").trim();
}

// One box's number. 0,5 can only be a half here, but 1,250 may be either of two numbers.
function tidyEntry(typed) {
  let text = keyboardSigns(typed).replaceAll("×", "*");
  if (/^[-+]? ?\d*,\d+(e[-+]?\d+)?$/i.test(text) && !/^[-+]? ?[1-9]\d{0,2},\d{3}$/.test(text)) text = text.replace(",", ".");
  if (/^-?[¼-¾⅐-⅞]$/.test(text)) text = text.normalize("NFKC").replace("⁄", "/");
  return text;
}

// The value of one entry, or NaN unless the grader is sure to read it the same way.
function numberOf(entry) {
  const twoNumbers = /[\d.)]\s+([-+]\S|[\d.(√s])/i, recurring = /\.\d*\(\d+\)/;
  const manyRoots = entry.match(/sqrt|√/gi)?.length > 2;
  if (entry.length > 60 || twoNumbers.test(entry) || recurring.test(entry) || manyRoots) return NaN;
  const tokens = entry.toLowerCase().replaceAll("sqrt", "√").match(/(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d\d?(?!\d))?|\S/g) ?? [];
  let at = 0;
  const take = (...signs) => signs.includes(tokens[at]) && tokens[at++];

  function sum() {
    let value = product();
    while (["+", "-"].includes(tokens[at])) value += product(); // the term keeps its sign
    return value;
  }
  function product() {
    let value = factor();
    for (let sign, divided = false; (sign = take("*", "/")) || ["√", "("].includes(tokens[at]); divided = sign === "/") {
      const next = factor();
      // In 1/3√3 nobody can tell what is under the line.
      if ((!sign && divided) || (sign === "/" && Math.abs(next) < 1e-12)) return NaN;
      value = sign === "/" ? value / next : value * next;
    }
    return value;
  }
  function factor() {
    if (take("+")) return factor();
    if (take("-")) return -factor();
    const value = take("√") ? root() : atom();
    if (!take("^")) return value;
    const power = (take("-") ? -1 : 1) * Number(tokens[at++]);
    return !Number.isNaN(value) && Number.isInteger(power) && Math.abs(power) <= 9 && (power >= 0 || Math.abs(value) > 1e-12) ? value ** power : NaN;
  }
  function root() {
    const start = at, value = atom(), inside = tokens.slice(start, at).join("");
    return /[√e]|\^(?!2\b)/.test(inside) || inside.match(/\d/g)?.length > 5 ? NaN : Math.sqrt(value);
  }
  function atom() {
    if (!take("(")) return /\d/.test(tokens[at] ?? "") ? Number(tokens[at++]) : NaN;
    const value = sum();
    return take(")") ? value : NaN;
  }

  const value = sum();
  return at === tokens.length && Math.abs(value) < 1e100 ? value : NaN;
}

// Splits at the separators that are outside every bracket. Null if the brackets do not balance.
function splitOutside(text, separator) {
  const parts = [""];
  let depth = 0;
  for (const sign of text) {
    depth += "[(".includes(sign) - "])".includes(sign);
    if (depth < 0) return null;
    if (depth === 0 && separator.test(sign)) parts.push("");
    else parts[parts.length - 1] += sign;
  }
  return depth ? null : parts.map(part => part.trim());
}

function unbracketed(text) {
  const inside = text.match(/^\[(.*)\]$|^(?:(?:np\.)?array|tensor)?\((.*)\)$/s)?.slice(1).join("").trim();
  return inside && splitOutside(inside, /,/) ? inside : text;
}

// The entries of a plainly written list or matrix, row by row; null for anything else.
function rowsOf(text) {
  text = unbracketed(unbracketed(keyboardSigns(text)));
  const nested = splitOutside(text, /[,;\s]/)?.filter(Boolean);
  if (!nested || /\d,0\d/.test(text)) return null;
  const lines = nested.every(part => /^\[.*\]$/s.test(part)) ? nested.map(unbracketed) : splitOutside(text, /[;\n]/);
  const rows = lines.filter(Boolean).map(line => {
    const byCommas = splitOutside(line, /,/) ?? [""];
    return byCommas.length > 1 ? byCommas : splitOutside(line, /\s/)?.filter(Boolean) ?? [""];
  });
  const unclear = entry => !entry || /[[\]]|^[*/^]|[-+*/^]$/.test(entry);
  return rows.flat().some(unclear) ? null : rows;
}

// The ways to read pasted text as rows of entries: commas may part entries, or be decimal marks.
function readingsOf(text) {
  const cells = separator => unbracketed(text.trim()).split(/\r?\n|;/).map(line => line.trim().split(separator)).filter(row => row.join(""));
  const readings = text.includes("\t") ? [cells(/\t/)] : [rowsOf(text), cells(/\s+/)];
  return readings.filter(rows => rows?.flat().every(entry => Number.isFinite(numberOf(tidyEntry(entry)))));
}
