import { Type } from 'class-transformer';
import { Like, Optional, Text, WholeNumber } from './fields.js';

export class PageQuery {
  @Type(() => Number)
  @WholeNumber(1, 1000)
  limit: number = 100;

  /** The `nextCursor` of the page before. */
  @Optional()
  @Text(100)
  cursor?: string;
}

/** For a log, whose rows are numbered and are listed newest first. */
export class LogQuery extends PageQuery {
  @Optional()
  @Like(/^\d{1,15}$/, 'the nextCursor of a page')
  declare cursor?: string;
}

export class Page<Item> {
  items!: Item[];
  /** Absent on the last page. */
  nextCursor?: string;
}

/** `read` is asked for one more than the page holds, which tells whether another follows. */
export async function readPage<Item>(
  { limit, cursor }: PageQuery,
  read: (request: { after?: string; limit: number }) => Promise<Item[]>,
  cursorOf: (item: Item) => string,
): Promise<Page<Item>> {
  const items = await read({ after: cursor, limit: limit + 1 });
  const last = items.length > limit ? items[limit - 1] : undefined;
  return { items: items.slice(0, limit), nextCursor: last && cursorOf(last) };
}

export function readLogPage<Item extends { id: number }>(
  query: LogQuery,
  read: (request: { before?: number; limit: number }) => Promise<Item[]>,
): Promise<Page<Item>> {
  return readPage(
    query,
    ({ after, limit }) => read({ before: after ? Number(after) : undefined, limit }),
    ({ id }) => String(id),
  );
}
