import type { Sealer } from '#runtime';
import type { Database } from './database.js';

const ROWS_PER_READ = 200;
const BYTES_PER_WRITE = 8 * 1024 * 1024;
const FIRST_ID = '00000000-0000-0000-0000-000000000000';

interface SealedColumn {
  table: string;
  id: string;
  column: string;
}

interface SealedRow {
  id: string;
  sealed: Buffer;
}

export interface ResealCount {
  resealed: number;
  /** Sealed with a key that this process was not given. They are left as they are. */
  unreadable: number;
}

export interface ResealReport {
  credentials: ResealCount;
  payloads: ResealCount;
  chats: ResealCount;
}

/**
 * Encrypts all stored secrets again with the current key, while calls go on. It can be repeated after an
 * interruption. The key check goes last, so no process boots without the former key before the rest is done.
 */
export async function reseal(database: Database, sealer: Sealer): Promise<ResealReport> {
  const resealer = (column: SealedColumn): Promise<ResealCount> => resealColumn(database, sealer, column);
  const credentials = await resealer({ table: 'upstreams', id: 'id', column: 'sealed_credentials' });
  const payloads = await resealer({ table: 'call_payloads', id: 'call_id', column: 'sealed' });
  const questions = await resealer({ table: 'call_questions', id: 'id', column: 'sealed' });
  payloads.resealed += questions.resealed;
  payloads.unreadable += questions.unreadable;
  const chats = await resealer({ table: 'chat_turns', id: 'id', column: 'sealed' });
  await database.query('update key_check set sealed = $1', [sealer.seal('toolgate')]);
  return { credentials, payloads, chats };
}

async function resealColumn(database: Database, sealer: Sealer, place: SealedColumn): Promise<ResealCount> {
  const { table, id, column } = place;
  const count = { resealed: 0, unreadable: 0 };

  for (let after = FIRST_ID; ;) {
    // Bounded in rows looked at and in bytes fetched, so that no statement is long.
    const rows = await database.query<{ id: string; sealed: Buffer | null }>(
      `select id, case when substring(sealed for $3) <> $4 then sealed end as sealed from (
         select *, sum(length(sealed)) over (order by id) - length(sealed) as bytes_before from (
           select ${id} as id, ${column} as sealed from ${table}
           where ${id} > $1 and ${column} is not null order by ${id} limit $2
         ) page
       ) counted where bytes_before < $5 order by id`,
      [after, ROWS_PER_READ, sealer.keyId.length, sealer.keyId, BYTES_PER_WRITE],
    );
    const last = rows.at(-1);
    if (!last) return count;
    after = last.id;

    const stale = rows.filter((row): row is SealedRow => row.sealed !== null);
    const renewed = stale.flatMap((row) => renew(sealer, row));
    count.unreadable += stale.length - renewed.length;
    if (renewed.length === 0) continue;

    // A value that was replaced meanwhile is newer than this copy, and stays. Its tag tells.
    const written = await database.query(
      `update ${table} target set ${column} = fresh.sealed
       from unnest($1::uuid[], $2::bytea[], $3::bytea[]) fresh (id, tag, sealed)
       where target.${id} = fresh.id and substring(target.${column} from length(target.${column}) - 15) = fresh.tag
       returning fresh.id`,
      [renewed.map((row) => row.id), renewed.map((row) => row.tag), renewed.map((row) => row.sealed)],
    );
    count.resealed += written.length;
  }
}

function renew(sealer: Sealer, { id, sealed }: SealedRow): (SealedRow & { tag: Buffer })[] {
  try {
    return [{ id, tag: sealed.subarray(-16), sealed: sealer.seal(sealer.open(sealed)) }];
  } catch {
    return [];
  }
}
