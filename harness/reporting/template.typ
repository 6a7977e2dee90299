// The layout of every PDF report. pdf.py passes the document as JSON.
#let report = json(bytes(sys.inputs.document))
#let muted-color = luma(95)
#let table-font-size = 9pt
#let min-table-font-size = 6.5pt
// A table or row group with more rows than this may break across pages.
#let max-unbreakable-rows = 10

#set document(title: report.title, date: none)
#set page(paper: "a4", margin: (x: 2cm, top: 1.9cm, bottom: 2.1cm), numbering: "1")
#set text(font: "Libertinus Serif", size: 10.5pt, lang: "en")
#set par(justify: true, leading: 0.55em, spacing: 0.9em)
#set heading(numbering: "1.1")
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 1): set text(size: 13pt)
#show heading.where(level: 2): set text(size: 11pt)

#let span-styles = (
  plain: it => it,
  strong: strong,
  code: raw,
  muted: it => text(fill: muted-color, it),
  success: it => text(fill: rgb("#17663a"), weight: "bold", it),
  warning: it => text(fill: rgb("#8a5a00"), weight: "bold", it),
  error: it => text(fill: rgb("#a3261b"), weight: "bold", it),
)
#let render-text(spans) = spans.map(span => span-styles.at(span.style)(span.text)).join()
#let render-caption(item) = text(size: 9.5pt)[*#item.label.* #item.caption]
#let render-notes(item) = if item.notes.len() > 0 {
  block(above: 0.6em, text(size: 8pt, fill: muted-color, item.notes.join(" ")))
}

// A table with explicit column widths contains text that wraps.
#let has-wrapped-text(item) = item.widths.len() > 0

// The cell with the name of the group that starts at `row-index`. It spans the group's rows,
// which keeps them on one page.
#let render-group-cell(rows, row-index) = {
  let later-rows = rows.slice(row-index + 1)
  let next-group-offset = later-rows.position(row => row.starts_group)
  let row-count = 1 + if next-group-offset == none { later-rows.len() } else { next-group-offset }
  table.cell(
    rowspan: row-count,
    breakable: row-count > max-unbreakable-rows,
    render-text(rows.at(row-index).cells.first()),
  )
}

#let render-table(item, columns) = {
  let is-wrapped = has-wrapped-text(item)
  set par(justify: false, leading: 0.45em)
  set text(number-width: if is-wrapped { "proportional" } else { "tabular" })
  table(
    columns: columns,
    stroke: none,
    inset: (x: 0.45em, y: if is-wrapped { 0.45em } else { 0.33em }),
    align: (column-index, row-index) => (
      (if item.numeric_column_mask.at(column-index) { right } else { left })
        + (if row-index == 0 { bottom } else { top })
    ),
    table.hline(stroke: 0.8pt),
    table.header(..item.columns.map(strong), table.hline(stroke: 0.5pt)),
    ..for (row-index, row) in item.rows.enumerate() {
      if row-index > 0 and (row.starts_group or (is-wrapped and not item.is_grouped)) {
        (table.hline(stroke: 0.3pt + luma(190)),)
      }
      if row.starts_group { (render-group-cell(item.rows, row-index),) }
      let cells = if item.is_grouped { row.cells.slice(1) } else { row.cells }
      cells.map(cell => table.cell(breakable: false, render-text(cell)))
    },
    table.hline(stroke: 0.8pt),
  )
}

// Fits a table to the text width: by wrapping if it has column widths, otherwise by reducing the
// font size or widening the column gutter.
#let render-fitted-table(item) = if has-wrapped-text(item) {
  let widths = item.widths.map(width => if width == 0 { auto } else { width * 1fr })
  text(size: table-font-size, render-table(item, widths))
} else {
  layout(container => {
    let column-count = item.columns.len()
    let natural-width = measure(text(size: table-font-size, render-table(item, column-count))).width
    let font-scale = calc.min(1, 0.99 * container.width / natural-width)
    let font-size = calc.max(min-table-font-size, table-font-size * font-scale)
    let gutter = calc.max(0pt, container.width - natural-width) / calc.max(1, column-count - 1)
    set table(column-gutter: calc.min(0.98 * gutter, 30pt))
    align(center, text(size: font-size, render-table(item, item.columns.map(_ => auto))))
  })
}

// Keyed by the class names in document.py.
#let block-renderers = (
  Heading: item => heading(level: item.level, item.text),
  Paragraph: item => par(render-text(item.text)),
  Bullets: item => list(..item.items.map(render-text)),
  Code: item => block(
    width: 100%, fill: luma(245), inset: 0.7em, raw(item.text, lang: item.language, block: true),
  ),
  Table: item => block(
    width: 100%, above: 1.3em, below: 1.3em,
    breakable: item.rows.len() > max-unbreakable-rows or has-wrapped-text(item),
    {
      block(sticky: true, below: 0.6em, render-caption(item))
      block(width: 100%, sticky: item.notes.len() > 0, render-fitted-table(item))
      render-notes(item)
    },
  ),
  Figure: item => block(width: 100%, above: 1.3em, below: 1.3em, breakable: false, {
    align(center, image(bytes(item.svg), format: "svg", alt: item.caption))
    block(above: 0.5em, render-caption(item))
    render-notes(item)
  }),
)

#align(center, {
  set par(justify: false)
  block(below: 0.9em, text(size: 17pt, weight: "bold", report.title))
  block(below: 1.4em, text(fill: muted-color, report.subtitle))
})
#for item in report.blocks { block-renderers.at(item.type)(item) }
