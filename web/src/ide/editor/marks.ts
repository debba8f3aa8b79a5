import {
  type Extension,
  MapMode,
  RangeSet,
  type RangeValue,
  StateEffect,
  StateField,
  type Text,
  type Transaction,
} from "@codemirror/state";
import { type EditorView, GutterMarker, ViewPlugin } from "@codemirror/view";
import { effect, untracked } from "@preact/signals";

interface Placed<Item> {
  /** The start of its line. */
  from: number;
  item: Item;
}

export interface LineMarks<Item> {
  field: StateField<Placed<Item>[]>;
  extension: Extension;
  /** Draws the items that are in or near sight. */
  ranges<Value extends RangeValue>(view: EditorView, draw: (item: Item) => Value): RangeSet<Value>;
}

function place<Item extends { line: number }>(items: Item[], doc: Text): Placed<Item>[] {
  return items.flatMap((item) =>
    item.line >= 1 && item.line <= doc.lines ? { from: doc.line(item.line).from, item } : [],
  );
}

function move<Item>(marks: Placed<Item>[], { changes, startState, newDoc }: Transaction): Placed<Item>[] {
  const deleted = (position: number) => changes.mapPos(position, 1, MapMode.TrackAfter) === null;
  let [first, last] = [Number.POSITIVE_INFINITY, 0];
  changes.iterChangedRanges((from, to) => {
    [first, last] = [Math.min(first, startState.doc.lineAt(from).from), to];
  });
  const growth = newDoc.length - startState.doc.length;
  const moved: Placed<Item>[] = [];
  for (const mark of marks) {
    const { from, item } = mark;
    if (from < first) moved.push(mark);
    else if (from > last) moved.push({ from: from + growth, item });
    else if (!deleted(from) || !deleted(startState.doc.lineAt(from).to))
      moved.push({ from: newDoc.lineAt(changes.mapPos(from, 1)).from, item });
  }
  return moved;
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
    ranges({ state, viewport }, draw) {
      const near = state.field(field).filter(({ from }) => viewport.from <= from && from <= viewport.to);
      return RangeSet.of(
        near.map(({ from, item }) => draw(item).range(from)),
        true,
      );
    },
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
