// The look of a sheet and of a solution. Each function serves both PDF and HTML, because Typst's
// HTML export leaves out grids, alignment and spacing together with their contents.

#import "authors.typ": *

#let div(class, body) = html.elem("div", attrs: (class: class), body)
#let quiet(body) = either(text(fill: luma(80), size: 0.88em, body), html.elem("small", body))

// Evaluated from here, equal text has the same place in the source on every sheet, so Typst reuses
// its layout. That halves the time for a class.
#let run(source) = eval(source, mode: "markup")

// Python puts HTML of its own in place of the marker.
#let slot(index, paper) = either(paper, html.elem("span", attrs: (data-slot: str(index))))

#let block-slot(index, paper) = either(paper, html.elem("div", attrs: (data-slot: str(index))))

#let type-style(title, body) = {
  set document(title: title)
  set text(font: "New Computer Modern", size: 10.5pt)
  set par(justify: true, leading: 0.62em, spacing: 1em)
  set math.mat(delim: "[", align: right)
  set table(stroke: 0.4pt + luma(130), align: center + horizon, inset: (x: 6pt, y: 4.5pt))
  set enum(numbering: "(a)", spacing: 0.9em)
  set list(spacing: 0.9em) // or the matrices of two items would touch
  set raw(theme: none)
  body
}

#let paper-style(body) = {
  show table: it => align(center, block(breakable: it.children.len() > 130, it))
  show raw.where(block: true): it => block(
    fill: luma(246), inset: 8pt, width: 100%, breakable: it.text.len() > 1000 or it.lines.len() > 20, it,
  )
  show table: set par(leading: 0.3em, justify: false) // a matrix overhangs its line by the leading
  body
}

#let document-style(title, footer, paper, body) = {
  show: type-style.with(title)
  context if target() == "html" { body } else {
    set page(
      paper: paper,
      margin: (x: 2.3cm, y: 2.1cm),
      // It is looked up, because a page style that differed between sheets would stop that reuse.
      footer: context text(size: 8.5pt, fill: luma(80))[
        #query(<footer>).first().value #h(1fr) #counter(page).display()
      ],
    )
    [#metadata(footer) <footer>]
    paper-style(body)
  }
}

#let masthead(title, details) = either(
  block(width: 100%, stroke: (bottom: 0.9pt), inset: (bottom: 7pt))[
    #text(size: 19pt, weight: "bold", title) \ #v(1pt) #details
  ],
  html.elem("header")[#html.elem("h1", title) #html.elem("p", details)],
)

#let problem(title, points) = either(
  block(above: 1.7em, below: 0.9em, sticky: true, grid(
    columns: (1fr, auto), align: bottom,
    heading(text(size: 12.5pt, title)), quiet(points),
  )),
  div("divider", none) + heading[#title #html.elem("small", attrs: (class: "points"), points)],
)

#let part(title) = either(
  block(above: 1.6em, sticky: true, heading(level: 2, text(size: 11pt, title))),
  heading(level: 2, title),
)

// Stays on the same page as whatever follows it.
#let lead(body) = either(block(sticky: true, width: 100%, body), body)

// Words with a figure on their right.
#let beside(figure, body) = if figure == none { body } else {
  either(
    block(breakable: false, grid(columns: (1fr, auto), gutter: 14pt, body, figure)),
    div("beside")[#div("words", body) #div("figure", figure)],
  )
}

#let centred(body) = either(align(center, body), div("centred", body))

// Working, one line to each equation, set to the left.
#let working(..lines) = either(
  pad(left: 1em, stack(spacing: 0.75em, ..lines.pos().map(line => {
    set par(justify: false)
    set text(top-edge: "bounds", bottom-edge: "bounds")
    line
  }))),
  html.elem("div", attrs: (class: "working scroll", tabindex: "0"), lines.pos().map(line => div("line", line)).join()),
)

#let answers(..asked) = either(
  block(breakable: false, above: 1.1em, {
    set par(justify: false, leading: 0.9em)
    asked.pos().map(box).join(h(2.2em, weak: true) + sym.zws)
  }),
  div("answers", asked.pos().map(one => html.elem("span", attrs: (class: "asked"), one)).join()),
)

// Space to write in: rows × columns of boxes.
#let blank(rows, columns, width) = box(baseline: 50% - 0.3em, grid(
  columns: (width,) * columns, rows: (1.65em,) * rows, stroke: 0.4pt + luma(110),
))
#let room(rows, width) = box(width: width, height: rows * 1.25em)
#let ruled(lines) = block(breakable: false, stack(..range(lines).map(_ => block(
  width: 100%, height: 1.9em, stroke: (bottom: 0.4pt + luma(150)),
))))

#let choices(..listed) = either(
  pad(left: 0.5em, grid(
    columns: (auto, 1fr), column-gutter: 0.6em, row-gutter: 0.8em,
    ..listed.pos().map(((letter, words)) => ([(#letter)], words)).flatten(),
  )),
  listed.pos().map(((letter, words)) => div("choice")[(#letter) #words]).join(),
)

// Our own lists are lettered. An instructor's keep their numbers.
#let numbered(start, ..items) = either(
  enum(tight: false, numbering: "1.", start: start, ..items),
  html.elem("ol", attrs: (start: str(start)), items.pos().map(item => html.elem("li", item)).join()),
)

// A solution's steps are not the question's parts, so they are not lettered.
#let steps(body) = either({ set enum(numbering: "1."); body }, div("steps", body))

// For an instructor's template: a rule or a definition, which an exam may leave out.
#let stated(formula) = formula
