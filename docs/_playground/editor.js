// CodeMirror, set up for Python.

import { indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { indentUnit } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { oneDark } from "@codemirror/theme-one-dark";
import { EditorView, keymap } from "@codemirror/view";
import { basicSetup } from "codemirror";

export class Editor {
  #view; #extensions;
  #marks = [];

  constructor(parent, onEdit, onRun) {
    this.#extensions = [
      keymap.of([{ key: "Mod-Enter", run: () => (onRun(), true) }, indentWithTab]),
      basicSetup, python(), indentUnit.of("    "), oneDark, lintGutter(),
      matchMedia("(pointer: coarse)").matches ? EditorView.lineWrapping : [],
      EditorView.contentAttributes.of({ "aria-label": "The program" }),
      EditorView.updateListener.of((update) => update.docChanged && onEdit()),
    ];
    this.#view = new EditorView({ parent });
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  // An edit like any other, which can be undone.
  set text(insert) {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert } });
  }

  // Begins afresh with another program, scrolled to that line.
  open(doc, line = 1) {
    const parent = this.#view.dom.parentNode;
    this.#view.destroy();
    this.#view = new EditorView({ parent, doc, extensions: this.#extensions });
    this.#marks = [];
    if (line > 1) this.#show(line, "start");
  }

  mark(number, message) {
    const { text, from, to } = this.#line(number);
    this.#marks.push({ from: from + text.search(/\S|$/), to, severity: "error", message });
    const length = this.#view.state.doc.length; // the text may have been edited since the last
    this.#marks = this.#marks.filter((mark) => mark.to <= length);
    this.#view.dispatch(setDiagnostics(this.#view.state, this.#marks));
    if (this.#marks.length === 1) this.#show(number, "center");
  }

  clearMarks() {
    this.#view.dispatch(setDiagnostics(this.#view.state, (this.#marks = [])));
  }

  goTo(number) {
    this.#view.dispatch({ selection: { anchor: this.#line(number).to } });
    this.#show(number, "center");
    this.#view.focus();
  }

  #line(number) {
    const { doc } = this.#view.state;
    return doc.line(Math.min(Math.max(Math.trunc(number) || 1, 1), doc.lines));
  }

  #show(number, y) {
    this.#view.dispatch({ effects: EditorView.scrollIntoView(this.#line(number).from, { y }) });
  }
}
