"""An instructor's text is set as it was meant, or refused. pandoc is the outside judge."""

import html
import re
import unicodedata
from dataclasses import replace

import pypandoc
import pytest
from course import Course
from hypothesis import given, settings
from hypothesis import strategies as st
from posed_questions import question
from sweeps import sized

from perceptutor.errors import BadInput
from perceptutor.templates.documents.markup import Markup
from perceptutor.templates.documents.typeset import to_html, to_pdf
from perceptutor.templates.handouts.outline import read_outline
from perceptutor.templates.text.markdown import markdown
from perceptutor.templates.text.plain import Node, parse, plain_text
from perceptutor.templates.web import environment

DRAWN = {"g": "-4", "k": "3", "h": "1/3", "X": "[[71, 2], [3, 4]]"}
PROBLEM = question({"y": "k + 50"}, draw=DRAWN, let={"F": "X @ X", "f(u)": "2*u"})


def typst(text, problem=PROBLEM, solved=False):
    body = Markup(problem, lambda name, about: "[a picture]", solved).typst(text)
    return f'#import "/textbook.typ": *\n{body}'


def page(text, **how):
    return to_html(typst(text, **how)).body


def signs(markup):
    """All that is seen, in order, without its spaces and fonts."""
    bare = re.sub(r"(?s)<annotation.*?</annotation>|<[^>]+>", "", markup)
    alike = str.maketrans({"’": "'", "∥": "‖", "∣": "|", "∗": "*", "\u2061": None})
    return "".join(unicodedata.normalize("NFKC", html.unescape(bare)).translate(alike).split())


def outline(node):
    """Those signs, with the structure that gives them their meaning."""
    if not isinstance(node, Node):
        return signs(html.escape(node))
    inside = [
        outline(child) for child in node.children if getattr(child, "tag", "") != "annotation"
    ]
    if node.tag in ("mfrac", "msub", "msup", "msubsup", "mroot"):
        return f"{node.tag}<{';'.join(inside)}>"
    tag = {"th": "td"}.get(node.tag, node.tag)
    is_kept = tag in ("msqrt", "mtr", "mtd", "li", "tr", "td", "strong", "em", "code")
    return f"{tag}<{''.join(inside)}>" if is_kept else "".join(inside)


MARKDOWN = [
    "| quantity | value |\n|--|--|\n| $P(t|x)$ | 0.35 |\n| `a|b` | $|w|$ |",
    "The net input is\n$$\nn = w_1 p_1\n+ w_2 p_2\n- b\n$$\nhere.",
    "The net input is the sum\n- b for each unit.",
    "One label costs $4 and we buy $n$ of them, for $5 or $6.",
    r"$$\begin{bmatrix} 1 & 2 \\[6pt] 3 & -4 \end{bmatrix}^\top \begin{vmatrix} a \end{vmatrix}$$",
    r"$\frac12 \frac{a+b}{c} x^{23} x_i^2 \sqrt[3]{y} \sqrt z \binom{n}{k} e^{-x^2} x_\text{old}$",
    r"$f = \begin{cases} 1 & \text{if $x > 0$} \\ 0 & \text{otherwise} \end{cases}$",
    r"$a \ne b \le c \not\in \{1, \ldots, n\} \odot \mathbb{R} \alpha \nabla \left( u \right]$",
    r"$\mathbf{W_1} \mathrm{d}x \operatorname{tr} A \log p \|w\|_2 \big( x \big) v$",
    "\\newcommand{\\pd}[2]{\\frac{\\partial #1}{\\partial #2}}\n\nFind $\\pd{E}{w_1}$ and \\(b\\).",
    "1. *One* with `$x$`\n2. **Two**\n   - $a*b*c$\n   - 50% of {0, 1}",
]
LATEX = [
    r"\textbf{Note:} a 3$\times$3 kernel~has $ b = 1 $, \emph{not} 5\% --- see \texttt{n\_in}.",
    "\\begin{tabular}{|c|c|}\\hline\n$p$ & $t$ \\\\ \\hline\n27 & - \\\\\n\\end{tabular}",
    "\\begin{enumerate}\n    \\item One % secret\n\n        more\n    \\item {\\bf Two}\n"
    "    \\begin{itemize}\\item $x$\\end{itemize}\n\\end{enumerate}",
    "The cost is\n    \\begin{align*}\n    E &= (t - a)^2 \\\\\n &= e^2\n    \\end{align*}\nhere.",
    "% secret\n\\noindent A ``bold'' and ``na\\\"ive'' guess, pages 3--5.",
    r"\def\vx{\mathbf{x}}\newcommand{\p}[2][2]{#2^{#1}} $\p{\vx} + \p[3]{\alpha}b$",
    r"\let\arrow\vec\renewcommand{\vec}[1]{\arrow{#1}_1} $\vec{x}$",
]


@pytest.mark.parametrize("text", MARKDOWN + LATEX)
def test_text_is_set_as_pandoc_sets_it(text):
    form = "latex" if text in LATEX else "markdown+tex_math_single_backslash"
    theirs = pypandoc.convert_text(text, "html", form, ["--mathml"], verify_format=False)
    assert outline(parse(page(text))) == outline(parse(theirs))
    assert to_pdf(typst(text)).startswith(b"%PDF")


@pytest.mark.parametrize(
    ("text", "seen"),
    [
        (r"$w - \eta {{g}}$", "w−η(−4)"),
        (r"$\eta\,{{g}} + {{g}} \cdot {{k}}$", "η(−4)+(−4)⋅3"),
        (r"$w - \mathbf{{{g}}}$", "w−(−4)"),
        (r"$b = {{g}}, ({{g}}, {{k}}), |{{g}}|, e^{{g}}$", "b=−4,(−4,3),|−4|,e−4"),
        (r"$2{{k}} + {{k}}{{k}} + \frac12{{k}} + {{k}}x$", "2(3)+3(3)+12(3)+3x"),
        (r"${{g}}^2 + {{h}}^2 + {{k}}^2 + 1/{{h}}$", "(−4)2+(13)2+32+1/(13)"),
        (r"$\begin{aligned} a - & {{g}} \\ & {{g}} \end{aligned}$", "a−(−4)−4"),
        (r"$\begin{bmatrix} x & {{g}} \end{bmatrix}$", "[x−4]"),
        ("3 - {{g}} and {{g}} and `{{g}}**2`", "3-(−4)and−4and(-4)**2"),
        ("{{X[0][0]}}, {{ f(k) }}, $F = {{F}}$", f"71,6,F=[{71 * 71 + 6}150225{6 + 16}]"),
        ("{{sigmoid(k)}}", "0.9526"),
        ("It costs ${{k}} or ${{k}}.", "Itcosts$3or$3."),
        (r"\newcommand{\T}{{T}}$x^{\T} y^{{(1)}}$", "xTy(1)"),
        (
            r"$\tanh {{g}}x + \log_2 {{g}}\eta(x + 1)^2 - \sin {{g}}$",
            "tanh(−4x)+log2(−4η(x+1)2)−sin(−4)",
        ),
        (
            r"$\sin {{g}}x \cos {{k}}y, \exp {{g}}^2, |\tanh {{g}}x|$",
            "sin(−4x)cos3y,exp((−4)2),|tanh(−4x)|",
        ),
        (
            r"$\exp {{g}}|x - 1| = \left(\cos {{g}}\frac{x}{2}\right)\,dx$",
            "exp(−4|x−1|)=(cos((−4)x2))dx",
        ),
        (r"${{k}}00 - {{g}}0 + {{k}}2^n + {{k}}0.5$", "300−(−40)+(3)2n+(3)0.5"),
        (r"$w_{1{{k}}} w_{ {{k}}{{k}} } w_{i{{4*k}}} x_{i=2{{k}}}$", "w13w33wi,12xi=2(3)"),
        (
            r"\begin{align}a \tag{*}\label{a} \\ b \label{b} \\ c \tag{1}\end{align}"
            r"\eqref{a} \eqref{b} \eqref{a} $\ref{a}$",
            "a(*)b(2)c(1)(*)(2)(*)*",
        ),
        (r"\begin{equation*}a \label{a}\tag*{A}\end{equation*} \ref{a}", "aAA"),
        ("> 0", ">0"),
        ("- 1", "-1"),
        ("2*3*4 <eos> <!-- secret -->", "2*3*4<eos>"),
        (r"\\( \Delta \\) $u\_1 n\_in$", "Δu1n_in"),
        (r"\begin{equation}a\label{one}\end{equation} by \eqref{one}", "a(1)by(1)"),
        (r"\begin{enumerate}[label=(\roman*)]\item a \item b\end{enumerate}", "(i)a(ii)b"),
        (r"$\overline{ab} \boxed{c} \cancel{d} a \not= b$", "abcda≠b"),
    ],
)
def test_what_is_seen(text, seen):
    assert signs(page(text)) == seen


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("$b = {{bais}}$", "nothing here is called bais"),
        ("{{pi}}", "nothing here is called pi"),
        (r"$\hat{{y}}$", "give away the part y"),
        ("{{f}}", "it is a function"),
        (r"Take \alpha now", "Mathematics goes between dollars"),
        ("Take $x now", "never closed"),
        (r"$\frac{1}$", "lacks an argument"),
        (r"$\left( x$", r"no \\right"),
        ("$x^2^3$", "twice in a row"),
        (r"\begin{tikzpicture}\end{tikzpicture}", "Save it as a picture"),
        (r"\begin{itemize} \item x", "never ends"),
        (r"See \ref{fig}", "only a labelled equation"),
        ("${{h}}00$", "only a whole number"),
        (r"\setcounter{enumi}{3}", "start=4"),
        (r"\begin{align}a \\ \intertext{so} b\end{align}", "End the equations"),
        (r"\textbf{So} it is % the answer is 4", "could be a comment"),
        ("Find $f'(x)$. % it is 2x", "could be a comment"),
        ("Find $y$% it is 4", "could be a comment"),
        ("Which of them saturates? %tanh", "could be a comment"),
        ("|a|b|\n|-|-|\n|1|2|3|", "more cells"),
        ('<img src="a.png">', "Write it in Markdown"),
        ("- " * 12 + "x\n\ny", "nested too deeply"),
        (r"\begin{center}" * 39 + "x" + r"\end{center}" * 39, "nested too deeply"),
        (r"\def\a{\a\a}\a", "defined by itself"),
        ("$" + "{ " * 3000 + "} " * 3000 + "$", "nested more than"),
        (r"\emph{" * 3000 + "x" + "}" * 3000, "nested more than"),
        ("$" + r"\hat" * 3000 + " x$", "nested more than"),
    ],
    ids=lambda text: text[:30],
)
def test_what_cannot_be_set_is_refused(text, said):
    with pytest.raises(BadInput, match=said):
        to_pdf(typst(text))


@pytest.mark.parametrize(
    "text", ["5% of it", "$5$% of it", "{{k}}% of it", "Error (%) now", "Say it in %"]
)
def test_a_per_cent_sign_is_printed(text):
    assert signs(page(text)) == signs(text.replace("$", "").replace("{{k}}", "3"))


def test_a_solution_may_show_a_part():
    assert signs(page("{{y}}", solved=True)) == "53"


def test_a_sheet_of_an_earlier_release_is_not_refused():
    earlier = replace(PROBLEM, terms=1)
    shown = plain_text(page(r"{{nobody}} in C:\data has $\hat{{z}} = {{k}}$ $x", problem=earlier))
    assert shown.startswith(r"{{nobody}} in C:\data has z") and shown.endswith("= 3 $x\n")


def test_a_notebook_keeps_a_bar_and_a_binomial():
    assert markdown(page(r"$\overline{x} \binom{n}{k}$")) == (
        r"$\overline{x}\left({n \atop k}\right)$" + "\n"
    )


def test_each_matrix_has_its_own_brackets_in_a_browser(request):
    names = ("bmatrix", "vmatrix", "pmatrix", "Vmatrix", "matrix")
    text = "".join(rf"$x = \begin{{{name}}} 1 \\ 2 \end{{{name}}} + y$ " for name in names)
    browser = request.getfixturevalue("page")
    style = environment().get_template("typeset.css").render()
    browser.set_content(f"<style>{style}</style>{page(text)}")
    drawn = browser.eval_on_selector_all(
        "mtable",
        """tables => tables.map(table => getComputedStyle(table)).map(its =>
            [its.borderLeftStyle, its.backgroundImage != "none", its.borderRadius != "0px"])""",
    )
    assert drawn == [
        ["solid", True, False],
        ["solid", False, False],
        ["solid", False, True],
        ["double", False, False],
        ["none", False, False],
    ]


PIECES = [
    *"${}^_&#%*`[]()|\"'~<>/@;-=\n x1", "$$", "\\", "\\\\", "{{g}}", "{{X}}", r"\frac", r"\left",
    r"\right", r"\text{", r"\textbf{", r"\item", r"\sqrt", r"\bf", r"\not", r"\over", r"\limits",
    r"\begin{array}{c|c}", r"\end{array}", r"\begin{tabular}{c}", r"\end{tabular}", r"\middle|",
    r"\begin{itemize}", r"\end{itemize}", r"\underbrace", r"\quad", "#panic()",
]  # fmt: skip


@settings(max_examples=sized(150, 3000), derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join), st.booleans())
def test_any_text_is_set_or_refused(text, is_maths):
    try:
        source = typst(f"$${text}$$" if is_maths else text)
    except BadInput as error:
        assert not re.search("[\0\ue000\ue001]", str(error))
    else:
        assert not re.search("[\0\ue000\ue001\U000f0000-\U0010ffff]", to_html(source).body)


def test_a_browser_keeps_the_gaps_beside_words_and_between_columns(request):
    text = r"$\text{if $x$ is}$ \begin{align*} a &= b & c &= d \\ e &= f & g &= h \end{align*}"
    text += r"$y \begin{aligned} a &= b & c &= d \end{aligned}$"
    browser, made = request.getfixturevalue("page"), to_html(typst(text))
    style = environment().get_template("typeset.css").render()
    browser.set_content(f"<style>{made.style}{style}</style>{made.body}")
    widths = """all => all.map(one => {
        const before = one.getBoundingClientRect().width;
        one.textContent = one.textContent.trim();
        return before - one.getBoundingClientRect().width;
    })"""
    spaces = browser.eval_on_selector_all("mtext", widths)
    assert len(spaces) == 2 and min(spaces) > 2
    edges = "all => all.map(one => one.getBoundingClientRect())"
    ends = browser.eval_on_selector_all("mtr:first-child mi", edges)
    gaps = [c["left"] - b["right"] for b, c in zip(ends[1::4], ends[2::4], strict=True)]
    assert len(gaps) == 2 and min(gaps) > 20


@pytest.mark.parametrize(
    "around",
    [r"\begin{align*} W &= @ \\ b &= c \end{align*}", r"$$y = \begin{cases} @ & x \end{cases}$$"],
)
def test_a_matrix_inside_equations_is_laid_out_as_it_is_alone(request, around):
    matrix = r"\begin{bmatrix} 1 & 20 \\ 300 & 4 \end{bmatrix}"
    browser, style = request.getfixturevalue("page"), environment().get_template("typeset.css")
    places = """all => all.map(one =>
        (one.getBoundingClientRect().left - all[0].getBoundingClientRect().left)
        / parseFloat(getComputedStyle(one).fontSize))"""

    def laid_out(text):
        made = to_html(typst(text))
        browser.set_content(f"<style>{made.style}{style.render()}</style>{made.body}")
        return browser.eval_on_selector_all("mn", places)

    alone = laid_out(f"$${matrix}$$")
    assert len(alone) == 4
    assert laid_out(around.replace("@", matrix)) == pytest.approx(alone, abs=0.05)


def test_a_split_equation_with_a_label_reaches_the_notebook():
    text = r"\begin{equation}\label{a}\begin{split}a&=b\\&=c\end{split}\end{equation}"
    written = re.sub(r"\s", "", markdown(page(text)))
    assert r"a&=b\\&=c" in written and "(1)" in written


def test_an_accent_in_a_page_is_a_mark_that_needs_no_maths_font():
    body = to_html("$macron(V) hat(y) tilde(x) dot(x) dot.double(x) arrow(x) caron(x)$").body
    marks = re.findall(r">(.)</mo></mover>", body)
    assert len(marks) == 7
    assert not any(map(unicodedata.combining, marks))


def test_no_file_that_goes_out_holds_what_a_choice_keeps_off_the_page(tmp_path):
    choices = [
        "One\n% secret",
        "Two <!-- secret -->",
        "$x % secret\n$",
        r"Four \note{secret}",
        r"Five \iffalse secret \fi",
        r"Six \begin{comment}secret\end{comment}",
        "`a % b`",
    ]
    settings = f"""
        instructions = '\\newcommand{{\\note}}[1]{{}}'
        [[problem]]
        kind = "question"
        text = "Which?"
        choices = [{", ".join(f"'''{choice}'''" for choice in choices)}]
        answer = 1
        """
    course = Course.create(tmp_path, settings, ["ann"])
    files = {path.name: path.read_bytes() for path in (course.folder / "handouts/ann").iterdir()}
    assert not [name for name in files if b"secret" in files[name].lower()]
    (field,) = read_outline(files["sheet.html"].decode()).fields.values()
    assert {"One", "Two", "Four", "Five", "Six", "`a % b`"} < {*field.words}


def test_what_pandoc_writes_is_read():
    table = (
        "\\hypertarget{a}{%\n\\subsection{Data}\\label{a}}\n\\begin{longtable}[]{@{}ll@{}}\n"
        "\\toprule\\noalign{}\np & t\\tabularnewline\n\\midrule\n\\endhead\n7 & 8\\tabularnewline\n"
        "\\bottomrule\n\\end{longtable}\n\\begin{center}\\rule{0.5\\linewidth}{0.5pt}\\end{center}"
    )
    assert re.sub(r"<[^>]*>|\s", "", page(table)) == "Datapt78"


def test_braces_that_only_group_are_not_printed():
    assert signs(page(r"{[\emph{Hint:} use $x$.]} {[}1{]}")) == "[Hint:usex.][1]"
    cases = r"$\left\{ {\begin{array}{*{20}{c}}{4}&{1/2 < x}\end{array}} \right.$"
    assert "cases(" in typst(cases)


@pytest.mark.parametrize(
    "text",
    [
        "A 3-4-2 % secret is 20",
        "\\begin{itemize}\\item A 3-4-2% secret\n\\end{itemize}",
        "$$x = 2 % secret\n$$",
        r"\ifanswers secret \fi",
        r"\iffalse a \else secret \fi",
    ],
)
def test_what_may_be_a_private_note_is_refused(text):
    with pytest.raises(BadInput, match=r"could be a comment|students are to see"):
        typst(text)


def test_a_note_in_a_mistakes_words_is_refused(tmp_path):
    settings = """
        [[problem]]
        kind = "question"
        text = 'How many? \\iffalse 20 \\fi'
        answer = 20
        mistakes = [{ name = "more", answer = "26", say = "No biases. % it is 20" }]
        """
    course = Course.create(tmp_path, settings, ["ann"], generate=False)
    assert "line 6" in course.run("generate", status=2).stderr


@pytest.mark.parametrize("name", ["equation", "align"])
def test_an_equations_number_follows_it_wherever_its_label_is(name):
    assert signs(page(rf"\begin{{{name}}}\label{{b}} w x = z\end{{{name}}}")) == "wx=z(1)"
