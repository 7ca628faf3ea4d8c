// A report as one page.
#include <fmt/core.h>

#include "report/document/comparison_views.h"
#include "report/svg/svg.h"

namespace robam {
namespace report {
namespace {

// The policy keeps the page from fetching anything, whatever it holds.
constexpr std::string_view kPageHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<style>
body { font: 15px/1.45 Helvetica, Arial, sans-serif; color: #1a1a1a; background: #fff;
  max-width: 1080px; margin: 2em auto; padding: 0 1em; }
h1 { font-size: 1.6em; }
h2 { font-size: 1.25em; margin-top: 2em; padding-top: .6em; border-top: 2px solid; }
h3 { font-size: 1em; margin: 1.6em 0 .4em; }
h2, h3 { break-after: avoid; }
nav ol { columns: 20em; margin: 0; font-size: 13px; }
nav a { color: #0060a0; }
p { overflow-wrap: anywhere; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: .2em 1em; }
dt, .note, figcaption { color: #555; }
dd { margin: 0; overflow-wrap: anywhere; }
.note, figcaption { font-size: 13px; }
.table { overflow-x: auto; margin: .6em 0; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: .2em .6em; text-align: left; vertical-align: top; }
th { border-bottom: 1px solid; vertical-align: bottom; }
tbody tr:nth-child(even) { background: #f3f3f3; }
tr, figure, .claim { break-inside: avoid; }
.number { text-align: right; }
th.over { text-align: center; border-bottom-color: #bbb; }
td.number { white-space: nowrap; }
.claim { border-left: 5px solid #0072b2; margin: .8em 0; padding: .1em .8em; }
.claim p { margin: .2em 0; }
.claim.verdict-1 { border-left: 5px dotted #e69f00; }
.claim.verdict-2 { border-left: 5px double #d55e00; }
.claim ul { list-style: none; margin: .2em 0; padding: 0; font-size: 13px; }
figure { display: inline-block; vertical-align: top; margin: 1.2em 1.2em 0 0; max-width: 100%; }
figure svg { display: block; max-width: 100%; height: auto; }
figcaption { width: 0; min-width: 100%; }
button { font: inherit; cursor: pointer; }
@media print {
  body { margin: 0; max-width: none; font-size: 12px; }
  table, .note, figcaption, .claim ul { font-size: 9px; }
  th, td { padding: .2em .4em; }
  figure { max-width: 48%; margin-right: 1.5%; }
  figure svg { max-height: 22cm; }
  button, nav { display: none; }
  .table { overflow: visible; }
}
</style>
<script>
addEventListener("click", ({target}) => {
  if (!target.dataset.file) return;
  const svg = new XMLSerializer().serializeToString(target.closest("figure").querySelector("svg"));
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([svg], {type: "image/svg+xml"}));
  link.download = target.dataset.file;
  link.click();
});
</script>
)";

// Nothing for no text.
std::string Element(std::string_view tag, std::string_view text, std::string_view attributes = "") {
  return text.empty() ? "" : fmt::format("<{0}{1}>{2}</{0}>\n", tag, attributes, Escaped(text));
}

struct HtmlBlock {
  std::string operator()(const Report::Paragraph& paragraph) const {
    return Element("p", paragraph.text);
  }

  std::string operator()(const Report::Heading& heading) const {
    return Element("h3", heading.text);
  }

  std::string operator()(const Report::Table& table) const {
    const auto cell = [&](std::string_view tag, size_t column, std::string_view text) {
      return fmt::format("<{0}{1}>{2}</{0}>", tag,
                         table.headings[column].starts_with('>') ? R"( class="number")" : "",
                         Escaped(text));
    };
    std::string html = Element("h3", table.title) + R"(<div class="table"><table><thead><tr>)";
    for (size_t column = 0; column < table.over.size(); ++column) {
      const std::string& name = table.over[column];
      html += name.empty() ? "<td></td>" : Element("th", name, R"( colspan="2" class="over")");
      if (!name.empty()) ++column;
    }
    if (!table.over.empty()) html += "</tr><tr>";
    for (size_t column = 0; column < table.headings.size(); ++column) {
      const std::string& heading = table.headings[column];
      html += cell("th", column, heading.substr(heading.starts_with('>') ? 1 : 0));
    }
    html += "</tr></thead><tbody>\n";
    for (const std::vector<std::string>& row : table.rows) {
      html += "<tr>";
      for (size_t column = 0; column < row.size(); ++column)
        html += cell("td", column, row[column]);
      html += "</tr>\n";
    }
    return html + "</tbody></table></div>\n" + Element("p", table.note, R"( class="note")");
  }

  std::string operator()(const JudgedClaim& claim) const {
    std::string html = fmt::format(
        R"(<div class="claim verdict-{}"><p>Claim ({}): {} Verdict: <strong>{}</strong>.</p><ul>)",
        static_cast<int>(claim.verdict), Escaped(claim.source), Escaped(claim.statement),
        Escaped(VerdictText(claim)));
    for (const auto& [condition, checks] : claim.cases) {
      if (!condition.empty()) html += fmt::format("<li><em>{}:</em></li>\n", Escaped(condition));
      for (const JudgedClaim::Check& check : checks) {
        html += Element(
            "li", fmt::format("{} {}; {}", check.passed ? "✓" : "✗", check.rule, FoundText(check)));
      }
    }
    return html + "</ul></div>\n";
  }

  std::string operator()(const Report::Figure& figure) const {
    return fmt::format(R"(<figure>{}<figcaption>{} <button data-file="{}.svg">Save as SVG</button>)"
                       "</figcaption></figure>",
                       figure.svg, Escaped(figure.caption), Escaped(figure.name));
  }
};

// Sections, with an entry in the contents for each title, or for each heading if there is no title.
struct PageBody {
  std::string html, contents;
  size_t entries = 0;

  void Begin(std::string_view title) {
    if (title.empty()) return;
    ++entries;
    html += Element("h2", title, fmt::format(R"( id="s{}")", entries));
    contents += "<li>" + Element("a", title, fmt::format(R"( href="#s{}")", entries)) + "</li>";
  }

  void Add(const Report::Section& section) {
    if (!section.blocks.empty()) Begin(section.title);
    for (const Report::Block& block : section.blocks) {
      const auto* heading = std::get_if<Report::Heading>(&block);
      if (heading != nullptr && section.title.empty()) {
        Begin(heading->text);
      } else {
        html += std::visit(HtmlBlock(), block);
      }
    }
  }
};

}  // namespace
}  // namespace report

std::string ReportHtml(const Report& report) {
  using report::Element;
  report::PageBody body;
  body.Add(report.findings);
  for (const Report::Section& section : report.sections) body.Add(section);
  body.Begin("How this was made");
  body.html += "<dl>\n";
  for (const auto& [name, value] : report.facts) {
    if (!value.empty()) body.html += Element("dt", name) + Element("dd", value);
  }
  return fmt::format(
      "{}{}</head>\n<body>\n{}<nav aria-label=\"Contents\"><ol>\n{}</ol></nav>\n{}</dl>\n"
      "</body>\n</html>\n",
      report::kPageHead, Element("title", report.title), Element("h1", report.title), body.contents,
      body.html);
}

}  // namespace robam
