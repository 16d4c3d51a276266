"""All prose, tables, workbooks, HTML, LaTeX and generated code. docs/exports.md describes the formats."""
