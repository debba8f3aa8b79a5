import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { onKeys } from "../../ui/hooks";

export interface MenuItem {
  name: string;
  run: () => unknown;
  keys?: string;
  /** Starts a group. */
  apart?: boolean;
}

const menu = signal<{ x: number; y: number; items: MenuItem[]; opener: Element | null }>();

/** Opens a menu at the pointer, in place of the browser's. */
export function showMenu(event: MouseEvent, items: MenuItem[]): void {
  event.preventDefault();
  event.stopPropagation();
  menu.value = { x: event.clientX, y: event.clientY, items, opener: document.activeElement };
}

export function Menu() {
  const list = useRef<HTMLDivElement>(null);
  const shown = menu.value;
  useLayoutEffect(() => {
    if (!list.current || !shown) return;
    const { offsetWidth, offsetHeight, style } = list.current;
    style.left = `${Math.min(shown.x, innerWidth - offsetWidth - 8)}px`;
    style.top = `${Math.min(shown.y, innerHeight - offsetHeight - 8)}px`;
    list.current.focus();
  }, [shown]);
  if (!shown) return null;
  const close = () => {
    menu.value = undefined;
  };
  const finish = (item?: MenuItem) => {
    if (shown.opener instanceof HTMLElement) shown.opener.focus();
    close();
    item?.run();
  };
  const step = (by: number) => () => {
    const buttons = [...(list.current?.querySelectorAll("button") ?? [])];
    const at = buttons.indexOf(document.activeElement as HTMLButtonElement);
    buttons.at((at < 0 ? Math.min(by, 0) : at + by) % buttons.length)?.focus();
  };
  return (
    <div
      ref={list}
      class="menu"
      role="menu"
      tabIndex={-1}
      onKeyDown={onKeys({ ArrowDown: step(1), ArrowUp: step(-1), Escape: () => finish() })}
      onMouseDown={(event) => event.preventDefault()}
      onFocusOut={(event) => list.current?.contains(event.relatedTarget as Node) || close()}
    >
      {shown.items.map((item) => (
        <button
          key={item.name}
          type="button"
          role="menuitem"
          class={item.apart ? "apart" : ""}
          onClick={() => finish(item)}
        >
          {item.name}
          <span class="muted">{item.keys}</span>
        </button>
      ))}
    </div>
  );
}
