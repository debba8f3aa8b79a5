import { Compartment, EditorState, type Extension, Text } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";
import { batch, signal } from "@preact/signals";
import { baseName } from "../ui/format";
import { api, type FileText, hasStatus, type Saved, Status } from "./api";
import { copyName, type Draft, draftOf, keepDraft } from "./drafts";
import { askText, choose, report } from "./widgets/dialogs";

const absent: FileText = { version: "", format: "", text: "" };
const toText = (text: string): Text => Text.of(text.split(/\r\n?|\n/));

/** A file in an editor, and how it stands to the file on disk. */
export class Document {
  readonly view: EditorView;
  readonly dirty = signal(false);
  readonly format = signal("");
  /** Set while the file on disk is not the one that the text started from. */
  readonly conflict = signal<"changed" | "deleted">();
  /** The version that the text started from. */
  private version: string;
  /** The file on disk, as last seen. */
  private disk: { version: string; text: Text };
  private readonly byPath = new Compartment();
  /** Reads and saves take turns, so that none acts on what another has outdated. */
  private turn: Promise<unknown> = Promise.resolve();

  /** Opens a file with its unsaved text, which comes back even if the file is gone or no longer text. */
  static async open(path: string, extensions: (path: string) => Extension): Promise<Document> {
    const draft = draftOf(path);
    const file = await api.read(path).catch((error) => (draft ? absent : Promise.reject(error)));
    return new Document(path, extensions, file, draft);
  }

  private constructor(
    public path: string,
    private readonly extensions: (path: string) => Extension,
    file: FileText,
    draft?: Draft,
  ) {
    this.disk = { version: file.version, text: toText(file.text) };
    this.version = draft?.version ?? file.version;
    this.format.value = file.format;
    const listener = EditorView.updateListener.of((update: ViewUpdate) => update.docChanged && this.compare());
    const doc = draft ? toText(draft.text) : this.disk.text;
    const state = EditorState.create({ doc, extensions: [this.byPath.of(extensions(path)), listener] });
    this.view = new EditorView({ state });
    if (draft) this.compare();
  }

  get diskVersion(): string {
    return this.disk.version;
  }

  /** Saves the text, unless the file has changed on disk and is not to be overwritten. It reports any failure. */
  save(overwrite = false): Promise<boolean> {
    return this.inTurn(async () => {
      if (!this.dirty.value && !this.conflict.value) return true;
      const text = this.view.state.doc;
      const replaced = overwrite || this.conflict.value === "deleted" ? this.disk.version : this.version;
      try {
        const saved = await this.write(replaced, text.toString());
        if (saved) this.adopt(saved, text);
        return saved !== undefined;
      } catch (error) {
        report(error);
        if (hasStatus(error, Status.changed)) await this.look();
        return false;
      }
    });
  }

  /** Asks for a new file to save the text in, and returns its path. */
  saveCopy(): Promise<string | undefined> {
    return askText("Save a copy as", "Save", copyName(this.path, "mine"), (to) => {
      const save = (asUTF8: boolean) => api.save(to, "", this.view.state.doc.toString(), this.format.value, asUTF8);
      return save(false).catch((error) => (hasStatus(error, Status.charset) ? save(true) : Promise.reject(error)));
    });
  }

  /** Looks at the file on disk. Text without edits follows it. */
  refresh(): Promise<void> {
    return this.inTurn(() => this.look());
  }

  /** Drops the edits for what is on disk, in a step that can be undone. */
  revert(): void {
    const [old, text] = [this.view.state.doc.toString(), this.disk.text.toString()];
    const shorter = Math.min(old.length, text.length);
    let [from, tail] = [0, 0];
    while (from < shorter && old[from] === text[from]) from++;
    while (from + tail < shorter && old[old.length - 1 - tail] === text[text.length - 1 - tail]) tail++;
    const changes = { from, to: old.length - tail, insert: this.disk.text.slice(from, text.length - tail) };
    this.view.dispatch({ changes, userEvent: "reload" });
    this.compare();
  }

  /** Follows a file that has been renamed. */
  moveTo(path: string): void {
    this.forgetDraft();
    this.path = path;
    this.view.dispatch({ effects: this.byPath.reconfigure(this.extensions(path)) });
    this.compare();
  }

  /** Closes the editor, and drops any unsaved text. */
  close(): void {
    this.forgetDraft();
    this.view.destroy();
  }

  private inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.turn.then(work);
    this.turn = result;
    return result;
  }

  private async write(replaced: string, text: string): Promise<Saved | undefined> {
    try {
      return await api.save(this.path, replaced, text, this.format.value);
    } catch (error) {
      if (!hasStatus(error, Status.charset)) throw error;
      const choice = await choose(`Save ${baseName(this.path)} as UTF-8?`, error.message, ["Save as UTF-8"]);
      return choice && api.save(this.path, replaced, text, this.format.value, true);
    }
  }

  private async look(): Promise<void> {
    const file = await api.read(this.path).catch((error) => (hasStatus(error, Status.missing) ? absent : undefined));
    if (!file || file.version === this.disk.version) return;
    const follows = !this.dirty.value && file !== absent;
    this.disk = { version: file.version, text: file === absent ? this.disk.text : toText(file.text) };
    if (file !== absent) this.format.value = file.format;
    if (follows) this.revert();
    else this.compare();
  }

  private adopt({ version, format }: Saved, text: Text): void {
    this.disk = { version, text };
    this.version = version;
    this.format.value = format;
    this.compare();
  }

  /** Works out how the text stands to the disk, and keeps it if it is not there. */
  private compare(): void {
    const text = this.view.state.doc;
    const [same, exists] = [text.eq(this.disk.text), this.disk.version !== ""];
    if (same && exists) this.version = this.disk.version;
    const [version, time] = [this.version, Date.now()];
    if (same) this.forgetDraft();
    else keepDraft(this.path, () => ({ version, time, text: text.toString() }), 300 + text.length / 5000);
    batch(() => {
      this.dirty.value = !same;
      this.conflict.value = !exists ? "deleted" : version !== this.disk.version ? "changed" : undefined;
    });
  }

  private forgetDraft(): void {
    if (this.dirty.value || draftOf(this.path)) keepDraft(this.path, () => null, 0);
  }
}
