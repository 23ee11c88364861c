import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useCallback, useEffect, useEffectEvent, useRef } from "react";

interface Props<Item> {
  label: string;
  items: Item[];
  keyOf: (item: Item) => string;
  /** A first guess. Rows are measured. */
  rowHeight: number;
  /** Scrolled into view when it changes. */
  activeKey?: string | null;
  /** Called when the end of the list is near. */
  loadMore?: () => void;
  children: (item: Item, index: number) => ReactNode;
}

export const byId = ({ id }: { id: string }): string => id;

/** The classes of a row that opens something when pressed. */
export const ROW =
  "w-full border-b px-4 text-left hover:bg-hover aria-[current=true]:bg-chosen aria-[current=true]:shadow-[inset_2px_0_var(--color-ink)]";

export function VirtualList<Item>({
  label,
  items,
  keyOf,
  rowHeight,
  activeKey,
  loadMore,
  children,
}: Props<Item>): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  // eslint-disable-next-line react-hooks/incompatible-library -- the React Compiler is not in use
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    getItemKey: useCallback((index: number) => keyOf(items[index] as Item), [items, keyOf]),
    overscan: 8,
    useFlushSync: false,
  });
  const rows = virtualizer.getVirtualItems();

  const nearEnd = (rows.at(-1)?.index ?? 0) >= items.length - 1;
  useEffect(() => {
    if (nearEnd) loadMore?.();
  }, [nearEnd, loadMore]);

  const activeIndex = activeKey ? items.findIndex((item) => keyOf(item) === activeKey) : -1;
  const reveal = useEffectEvent(() => virtualizer.scrollToIndex(activeIndex));
  const revealKey = activeIndex < 0 ? null : activeKey;
  useEffect(() => {
    if (revealKey) reveal();
  }, [revealKey]);

  return (
    <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto">
      <ul aria-label={label} className="relative" style={{ height: virtualizer.getTotalSize() }}>
        {rows.map(({ key, index, start }) => (
          <li
            key={key}
            ref={virtualizer.measureElement}
            data-index={index}
            aria-setsize={items.length}
            aria-posinset={index + 1}
            className="absolute inset-x-0"
            style={{ top: start }}
          >
            {children(items[index] as Item, index)}
          </li>
        ))}
      </ul>
    </div>
  );
}
