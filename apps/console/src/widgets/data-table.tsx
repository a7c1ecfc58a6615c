import { Box, Card, Table } from '@mantine/core';
import { useVirtualizer } from '@tanstack/react-virtual';
import { type MouseEvent, type ReactNode, useRef } from 'react';

export interface Column<Row> {
  title: string;
  width?: number | string;
  numeric?: boolean;
  /** For the last column: it stays in view while a narrow window scrolls the others. */
  pinned?: boolean;
  cell: (row: Row) => ReactNode;
}

interface DataTableProps<Row> {
  label: string;
  columns: (Column<Row> | false)[];
  rows: Row[];
  keyOf: (row: Row) => string | number;
  /** A shortcut for the mouse. For the keyboard, a cell must hold a link that does the same. */
  onOpen?: (row: Row) => void;
  maxHeight?: number | string;
  minWidth?: number;
}

/** Only the rows in view exist in the page, so thousands cost no more than a screenful. */
export function DataTable<Row>({
  label,
  rows,
  keyOf,
  onOpen,
  maxHeight = 'max(360px, 100vh - 240px)',
  minWidth = 720,
  ...props
}: DataTableProps<Row>): ReactNode {
  const columns = props.columns.filter((column) => column !== false);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 48,
    overscan: 10,
    useFlushSync: false,
  });
  const inView = list.getVirtualItems();

  function open({ target }: MouseEvent, row: Row): void {
    const isOnControl = (target as Element).closest('a, button, label, input');
    if (!isOnControl && getSelection()?.isCollapsed !== false) onOpen?.(row);
  }

  return (
    <Card padding={0}>
      <Box ref={scroller} mah={maxHeight} style={{ overflow: 'auto' }}>
        <Table
          className="data-table"
          aria-label={label}
          aria-rowcount={rows.length + 1}
          layout="fixed"
          miw={minWidth}
          horizontalSpacing="md"
          verticalSpacing={9}
          highlightOnHover={!!onOpen}
          stickyHeader
        >
          <Table.Thead>
            <Table.Tr>
              {columns.map(({ title, width, numeric, pinned }) => (
                <Table.Th key={title} data-pinned={pinned} w={width} ta={numeric ? 'right' : undefined}>
                  {title}
                </Table.Th>
              ))}
            </Table.Tr>
          </Table.Thead>
          <Table.Tbody>
            <Gap height={inView[0]?.start ?? 0} />
            {inView.map(({ index }) => {
              const row = rows[index]!;
              return (
                <Table.Tr
                  key={keyOf(row)}
                  ref={list.measureElement}
                  data-index={index}
                  aria-rowindex={index + 2}
                  data-opens={onOpen && ''}
                  onClick={(event) => open(event, row)}
                >
                  {columns.map(({ title, numeric, pinned, cell }) => (
                    <Table.Td key={title} data-pinned={pinned} ta={numeric ? 'right' : undefined}>
                      {cell(row)}
                    </Table.Td>
                  ))}
                </Table.Tr>
              );
            })}
            <Gap height={list.getTotalSize() - (inView.at(-1)?.end ?? 0)} />
          </Table.Tbody>
        </Table>
      </Box>
    </Card>
  );
}

function Gap({ height }: { height: number }): ReactNode {
  return height > 0 && <tr aria-hidden style={{ height }} />;
}
