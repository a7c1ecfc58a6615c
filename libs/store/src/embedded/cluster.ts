import { fsyncSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { PGlite } from '@electric-sql/pglite';
import { NodeFS } from '@electric-sql/pglite/nodefs';
import { flush } from './flush.js';

const SETTINGS = [
  // Emscripten passes `fsync` on to the file system, but not `fdatasync`.
  'wal_sync_method=fsync',
  'shared_buffers=16MB',
  'max_wal_size=64MB',
  'min_wal_size=32MB',
];
const START_PARAMETERS = [
  ...PGlite.defaultStartParams.filter((parameter) => parameter !== '-F'),
  ...SETTINGS.flatMap((setting) => ['-c', setting]),
];

/** A new database is built in memory and copied several times over, so it starts small. */
const CREATE_PARAMETERS = ['-c', 'shared_buffers=1MB', '--wal-segsize=4'];

interface FileSystemModule {
  NODEFS: { stream_ops: { fsync?: (stream: { nfd?: number }) => number } };
}

/** PGlite's own file system ignores `fsync`, so its commits would not survive a power cut. */
class DurableFileSystem extends NodeFS {
  override async init(...parameters: Parameters<NodeFS['init']>): ReturnType<NodeFS['init']> {
    const { emscriptenOpts } = await super.init(...parameters);
    emscriptenOpts.preRun?.push((module) => {
      (module as unknown as FileSystemModule).NODEFS.stream_ops.fsync = ({ nfd }) => {
        if (nfd !== undefined) fsyncSync(nfd);
        return 0;
      };
    });
    return { emscriptenOpts };
  }
}

/** The folder appears whole or not at all, so a crash during the first start leaves nothing to repair. */
export async function createCluster(folder: string): Promise<void> {
  const draft = `${folder}.new`;
  rmSync(draft, { recursive: true, force: true });
  const postgres = await PGlite.create({ dataDir: draft, initDbStartParams: CREATE_PARAMETERS });
  await postgres.close();

  const paths = readdirSync(draft, { recursive: true, encoding: 'utf8' }).map((path) => join(draft, path));
  for (const path of [...paths, draft]) flush(path);
  renameSync(draft, folder);
  flush(dirname(folder));
}

export function openCluster(folder: string): Promise<PGlite> {
  // The data folder's own lock keeps others out, and a crash can leave this file half written.
  rmSync(join(folder, 'postmaster.pid'), { force: true });
  return PGlite.create({ fs: new DurableFileSystem(folder), startParams: START_PARAMETERS });
}
