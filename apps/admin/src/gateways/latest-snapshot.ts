import type { Snapshots } from '#dispatch';
import type { Snapshot } from '#policy';
import { UnknownGateway } from '#store';

/** With every change so far, even one that another admin process has only just made. */
export async function latestSnapshot(snapshots: Snapshots, gateway: string): Promise<Snapshot> {
  await snapshots.refresh();
  const snapshot = snapshots.get(gateway);
  if (!snapshot) throw new UnknownGateway(gateway);
  return snapshot;
}
