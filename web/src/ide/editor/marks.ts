import {
  type EditorState,
  type Extension,
  MapMode,
  RangeSet,
  type RangeValue,
  StateEffect,
  StateField,
  type Text,
  type Transaction,
} from "@codemirror/state";
import { GutterMarker, ViewPlugin } from "@codemirror/view";
import { effect, untracked } from "@preact/signals";

interface Placed<Item> {
  /** The start of its line. */
  from: number;
  item: Item;
}

export interface LineMarks<Item> {
  field: StateField<Placed<Item>[]>;
  extension: Extension;
  /** Draws the items of a state. */
  ranges<Value extends RangeValue>(state: EditorState, draw: (item: Item) => Value): RangeSet<Value>;
}

function place<Item extends { line: number }>(items: Item[], doc: Text): Placed<Item>[] {
  return items.flatMap((item) =>
    item.line >= 1 && item.line <= doc.lines ? { from: doc.line(item.line).from, item } : [],
  );
}

function move<Item>(marks: Placed<Item>[], { changes, startState, newDoc }: Transaction): Placed<Item>[] {
  const deleted = (position: number) => changes.mapPos(position, 1, MapMode.TrackAfter) === null;
  return marks
    .filter(({ from }) => !deleted(from) || !deleted(startState.doc.lineAt(from).to))
    .map(({ from, item }) => ({ from: newDoc.lineAt(changes.mapPos(from, 1)).from, item }));
}

/** Ties items to lines. They are read again when the signals behind them change, and move with edits until then. */
export function lineMarks<Item extends { line: number }>(read: (doc: Text) => Item[]): LineMarks<Item> {
  const set = StateEffect.define<Item[]>();
  const fresh = (doc: Text) =>
    place(
      untracked(() => read(doc)),
      doc,
    );
  const field = StateField.define<Placed<Item>[]>({
    create: ({ doc }) => fresh(doc),
    update(marks, change) {
      const items = change.effects.find((one) => one.is(set))?.value;
      if (items) return place<Item>(items, change.newDoc);
      if (!change.docChanged || marks.length === 0) return marks;
      const moved = move(marks, change);
      // A file that is read again may differ in several places, and then all between them counts as deleted.
      return change.isUserEvent("reload") && moved.length < marks.length ? fresh(change.newDoc) : moved;
    },
  });
  const follower = ViewPlugin.define((view) => {
    let live = true;
    const dispose = effect(() => {
      const items = read(view.state.doc);
      queueMicrotask(() => live && view.dispatch({ effects: set.of(items) })); // the view may be amid an update
    });
    const destroy = () => {
      live = false;
      dispose();
    };
    return { destroy };
  });
  return {
    field,
    extension: [field, follower],
    ranges: (state, draw) =>
      RangeSet.of(
        state.field(field).map(({ from, item }) => draw(item).range(from)),
        true,
      ),
  };
}

/** A marker that is drawn again only if its item is another. */
export class Marker<Item> extends GutterMarker {
  constructor(
    readonly item: Item,
    private readonly draw: (item: Item) => HTMLElement,
  ) {
    super();
  }

  override eq(other: Marker<Item>): boolean {
    return other.item === this.item;
  }

  override toDOM(): HTMLElement {
    return this.draw(this.item);
  }
}

export function element(className: string, ...content: (string | Node)[]): HTMLElement {
  const span = document.createElement("span");
  span.className = className;
  span.append(...content);
  return span;
}
