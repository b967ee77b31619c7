// The boxes of an instructor's question that hold no plain numbers: letters, expressions, sketches.

const FUNCTIONS = "exp log log2 log10 ln sqrt abs sin cos tanh sinh cosh sech sigmoid sigma logsig tansig relu max min sign sgn softplus heaviside hardlim step".split(" ");
const GREEK = { α: "alpha", β: "beta", γ: "gamma", δ: "delta", ε: "epsilon", η: "eta", θ: "theta", λ: "lambda", μ: "mu", π: "pi", ρ: "rho", σ: "sigma", τ: "tau" };
const PAIRS = { "(": ")", "[": "]", "{": "}", "|": "|" };
const LONGEST_SKETCH = 15_000; // characters

const knownIn = box => box.dataset.known.split(" ");
const lettersIn = text => [...text.toLowerCase().replace(/\b(and|then|none)\b|[\W_]/g, "")];
const spelt = text => text.replace(/[⁰¹²³⁴-⁹⁻]+/g, "^($&)").replace(/[¼½¾]/g, "($&)").normalize("NFKD").replaceAll("\u0302", "hat")
  .replace(/[α-ω]/g, letter => GREEK[letter] ?? letter).replace(/[−–]/g, "-").replace(/[×·⋅]|\\cdot|\\times/g, "*").replace(/[⁄÷]/g, "/")
  .replaceAll("**", "^").replaceAll("√", " sqrt ").replace(/_\{(\w+)\}/g, "$1").replace(/_|\$|\\left|\\right|\bnp\./g, "").replaceAll("\\", " ");

function tag(name, ...children) {
  const element = document.createElementNS("http://www.w3.org/1998/Math/MathML", name);
  element.append(...children);
  return element;
}

// The expression as MathML, in the grader's usual reading. It throws a sentence if there is none.
function typeset(text, variables) {
  const words = [...variables.map(spelt), ...FUNCTIONS, "frac", "pi", "e"].sort((a, b) => b.length - a.length);
  const tokens = spelt(text).split("=").at(-1).match(new RegExp(`${words.join("|")}|\\d+\\.?\\d*|\\.\\d+|\\S`, "giu")) ?? [];
  const isVariable = token => variables.some(name => spelt(name).toLowerCase() === token.toLowerCase());
  const open = [];
  const startsFactor = () => tokens.length && (tokens[0] === "|" ? open.at(-1) !== "|" : !"+-*/^,)]}".includes(tokens[0]));
  const bare = node => node.inside ?? node;

  function letter(word) {
    const [, stem, index] = word.match(/^(.*?)(\d*)$/);
    const base = stem.length === 4 && stem.endsWith("hat") ? tag("mover", tag("mi", stem[0]), tag("mo", "^"))
      : tag("mi", Object.keys(GREEK).find(key => GREEK[key] === stem) ?? stem);
    return index ? tag("msub", base, tag("mn", index)) : base;
  }
  function atom() {
    const token = tokens.shift();
    if (token === undefined) throw "is not finished.";
    if (token in PAIRS) {
      open.push(token);
      const inside = sum();
      if (tokens.shift() !== PAIRS[open.pop()]) throw "has a bracket that is not closed.";
      const whole = token === "{" ? tag("mrow", inside) : tag("mrow", tag("mo", token), inside, tag("mo", PAIRS[token]));
      return Object.assign(whole, token === "|" ? {} : { inside });
    }
    if (/^\.?\d/.test(token)) {
      if (/^\.?\d/.test(tokens[0] ?? "")) throw "has two numbers side by side.";
      return tag("mn", token);
    }
    if (isVariable(token) || /^(e|pi)$/i.test(token)) {
      if (/^\d/.test(tokens[0] ?? "")) throw `has ${token}${tokens[0]}. Put * or ^ between the two.`;
      return letter(token);
    }
    if (token === "frac") return tag("mfrac", bare(atom()), bare(atom()));
    if (token.toLowerCase() === "sqrt") return tag("msqrt", bare(atom()));
    if (!FUNCTIONS.includes(token.toLowerCase())) throw `has “${token}”, which has no meaning there. Use only ${variables.join(", ")}.`;
    const name = tokens[0] === "^" && tokens.shift() ? tag("msup", letter(token), bare(atom())) : letter(token);
    return tag("mrow", name, tag("mo", "\u2061"), tokens[0] in PAIRS ? atom() : signed());
  }
  function signed() {
    if (tokens[0] === "-" || tokens[0] === "+") return tag("mrow", tag("mo", tokens.shift().replace("-", "−")), signed());
    const base = atom();
    return tokens[0] === "^" && tokens.shift() ? tag("msup", base, bare(signed())) : base;
  }
  function product() {
    let left = signed();
    while (tokens[0] === "*" || tokens[0] === "/" || startsFactor()) {
      const sign = startsFactor() ? "" : tokens.shift(), right = signed();
      left = sign === "/" ? tag("mfrac", bare(left), bare(right)) : tag("mrow", left, tag("mo", sign ? "⋅" : "\u2062"), right);
    }
    return left;
  }
  function sum() {
    const row = tag("mrow", product());
    while (["+", "-", ","].includes(tokens[0])) row.append(tag("mo", tokens.shift().replace("-", "−")), product());
    return row;
  }
  if (text.length > 400) throw "is longer than 400 characters.";
  const math = tag("math", sum());
  if (tokens.length) throw `has “${tokens[0]}” out of place.`;
  math.setAttribute("displaystyle", "true");
  return math;
}

function doubtAboutForm(box, text) {
  const { form } = box.dataset;
  if (!text || ["prose", "sketch", "upload"].includes(form)) return "";
  const known = knownIn(box), letters = lettersIn(text);
  if (form === "expression") {
    try {
      return typeset(text, known) && "";
    } catch (doubt) {
      return String(doubt);
    }
  }
  if (letters.some((letter, i) => !known.includes(letter) || letters.indexOf(letter) < i)) return `takes the letters a to ${known.at(-1)}, each once.`;
  return form === "order" && letters.length < known.length ? "needs all the letters, in order." : "";
}

function showForms(root) {
  for (const box of root.querySelectorAll("[data-form]")) {
    const text = inputsOf(box)[0].value.trim(), doubt = doubtAboutForm(box, text);
    box.querySelector("output")?.replaceChildren(!text ? "" : doubt ? `This ${doubt}` : typeset(text, knownIn(box)));
    box.querySelector(".strokes path")?.setAttribute("d", /^[M\d ]+$/.test(text) ? text : "");
    for (const button of box.querySelectorAll("[data-letter]")) button.ariaPressed = lettersIn(text).includes(button.dataset.letter);
  }
}

function typeInto(box, text) {
  const [input] = inputsOf(box);
  input.value = text;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

document.addEventListener("input", () => showForms(document));
document.addEventListener("click", ({ target }) => {
  const box = target.closest("[data-form]"), { letter, undo } = target.dataset;
  if (undo !== undefined) typeInto(box, inputsOf(box)[0].value.replace(/ ?M[\d ]*$/, ""));
  if (!letter) return;
  const had = lettersIn(inputsOf(box)[0].value), now = had.includes(letter) ? had.filter(one => one !== letter) : [...had, letter];
  typeInto(box, (box.dataset.form === "order" ? now : now.sort()).join(", "));
});
document.addEventListener("pointerdown", down => {
  const canvas = down.target.closest(".box .strokes");
  if (!canvas) return;
  const box = canvas.closest("[data-field]"), [input] = inputsOf(box);
  let last;
  function draw(event, start = "") {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    const at = [(event.clientX - left) / width, (event.clientY - top) / height].map(x => Math.round(1000 * Math.min(Math.max(x, 0), 1)));
    if (input.value.length > LONGEST_SKETCH || (last && Math.hypot(at[0] - last[0], at[1] - last[1]) < 12)) return;
    last = at;
    // A stroke's first point stands twice, so that a tap leaves a dot.
    typeInto(box, `${/^[M\d ]+$/.test(input.value) ? input.value : ""}${start && ` M ${at.join(" ")}`} ${at.join(" ")}`.trim());
  }
  canvas.setPointerCapture(down.pointerId);
  draw(down, "M");
  canvas.onpointermove = draw;
  canvas.onpointerup = canvas.onpointercancel = () => (canvas.onpointermove = null);
});
