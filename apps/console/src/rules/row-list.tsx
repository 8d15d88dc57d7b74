import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { Icon } from '../ui/icon.tsx';

interface RowListProps<Row> {
  /** What a row is called in the labels of the buttons. */
  noun: string;
  rows: Row[] | undefined;
  blankRow: Row;
  renderRow(row: Row, onChange: (row: Row) => void): VNode;
  onChange(rows: Row[]): void;
}

/** An editable list. A new row receives the focus. */
export function RowList<Row>({ noun, rows = [], blankRow, renderRow, onChange }: RowListProps<Row>): VNode {
  const list = useRef<HTMLOListElement>(null);
  const isRowAdded = useRef(false);
  useLayoutEffect(() => {
    if (isRowAdded.current) list.current?.lastElementChild?.querySelector('textarea')?.focus();
    isRowAdded.current = false;
  });

  function addRow(): void {
    isRowAdded.current = true;
    onChange([...rows, blankRow]);
  }
  return (
    <>
      <ol ref={list} class="rows">
        {rows.map((row, index) => (
          <li key={index}>
            {renderRow(row, (changed) => onChange(rows.with(index, changed)))}
            <button
              type="button"
              class="icon-button"
              aria-label={`Remove ${noun} ${index + 1}`}
              onClick={({ detail }) => detail < 2 && onChange(rows.toSpliced(index, 1))}
            >
              <Icon name="cross" />
            </button>
          </li>
        ))}
      </ol>
      <button type="button" class="small" onClick={addRow}>
        Add {noun}
      </button>
    </>
  );
}
