import type { Query } from '../database/query.js';

/** A page holds about this much text, or one row that is longer. */
const PAGE_BYTES = 4 * 2 ** 20;

/** In the order of their creation, so each comes after those that it refers to. */
const TABLES = `
  select oid::regclass::text as name from pg_class
  where relkind = 'r' and relnamespace = current_schema()::regnamespace order by oid`;

const USED_SEQUENCES = `
  select quote_ident(sequencename) as name, last_value as value from pg_sequences where last_value is not null`;

export async function tablesOf(query: Query): Promise<string[]> {
  return (await query<{ name: string }>(TABLES)).map(({ name }) => name);
}

/**
 * Rows travel in PostgreSQL's own text form, so no value passes through a JavaScript type. Both tables must have
 * the same columns in the same order, and `from` must be in a transaction. It gives the number of rows.
 */
export async function copyTable(table: string, from: Query, to: Query): Promise<number> {
  const pages = await from<{ rows: number }>(`
    select count(*) as rows from (
      select sum(octet_length(whole::text)) over (rows unbounded preceding) / ${PAGE_BYTES} as page from ${table} whole
    ) sized group by page order by page`);

  await from(`declare copied no scroll cursor for select whole::text as text from ${table} whole`);
  for (const page of pages) {
    const rows = await from<{ text: string }>(`fetch ${page.rows} from copied`);
    await to(`insert into ${table} overriding system value select * from unnest($1::${table}[])`, [
      rows.map(({ text }) => text),
    ]);
  }
  await from('close copied');
  await to(`analyze ${table}`);
  return pages.reduce((total, { rows }) => total + rows, 0);
}

export async function copySequences(from: Query, to: Query): Promise<void> {
  for (const { name, value } of await from<{ name: string; value: number }>(USED_SEQUENCES))
    await to('select setval($1, $2)', [name, value]);
}
