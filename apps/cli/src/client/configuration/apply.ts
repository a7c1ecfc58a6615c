import type { ClientOptions } from '../../commands/options.js';
import { connect, dataOf, flag, Refusal } from '../admin-client.js';
import { EXIT } from '../command-error.js';
import { answer, withProgress } from '../terminal.js';
import { readText } from '../text-file.js';
import { describePlan } from './plan.js';
import { ConfigurationFile } from './reader.js';

export interface ApplyOptions extends ClientOptions {
  dryRun?: boolean;
  check?: boolean;
  prune?: boolean;
  pruneGateways?: boolean;
}

export async function applyConfiguration(path: string, options: ApplyOptions): Promise<void> {
  const file = new ConfigurationFile(path === '-' ? 'stdin' : path, await readText(path));
  const body = await file.resolve(process.env);

  const dryRun = options.dryRun === true || options.check === true;
  const query = {
    dryRun: flag(dryRun),
    prune: flag(options.prune),
    pruneGateways: flag(options.pruneGateways),
  };
  const request = dataOf(connect(options).POST('/api/configuration/apply', { params: { query }, body }));
  const report = await withProgress(dryRun ? 'Comparing' : 'Applying', request).catch((error: unknown) => {
    throw error instanceof Refusal && error.problems.length > 0 ? file.locate(error.problems) : error;
  });

  if (options.check && report.changes.length > 0) process.exitCode = EXIT.differs;
  answer(options, report, () => describePlan(report, dryRun));
}
