/** `npm run conformance`: the official MCP suite against an edge, RabbitMQ and a worker with coded tools. */
import { join } from 'node:path';
import { startStack } from '../harness/index.js';
import { startSharedServices } from '../harness/services/shared.js';
import { GAPS } from './expected-failures.js';
import { startKeyProxy } from './key-proxy.js';
import { Suite } from './suite.js';
import { judge } from './verdict.js';

const LATEST = '2026-07-28';
const REVISIONS = ['2025-11-25', LATEST];

const suite = await Suite.install();
const notRun = new Set(await suite.scenarios());
const problems: string[] = [];

const stopServices = await startSharedServices();
const stack = await startStack({ workers: 0 });
await stack.startWorker(['--pool', 'fixtures', '--tools', join(import.meta.dirname, 'tools.ts')]);
const proxy = await startKeyProxy(stack.mcpUrl(), (await stack.createKey()).key);
const url = `${proxy.url}/mcp`;

for (const revision of REVISIONS) {
  const results = await suite.runRevision(url, revision);
  for (const scenario of results.keys()) notRun.delete(scenario);
  // What no revision names is an extension that came after them.
  for (const scenario of revision === LATEST ? notRun : []) {
    results.set(scenario, (await suite.runScenario(url, scenario)).get(scenario) ?? []);
  }

  const gaps = GAPS.flatMap(({ reason, fails: { [revision]: fails } }) => (fails ? { reason, fails } : []));
  const verdict = judge(
    results,
    gaps.flatMap(({ fails }) => fails),
  );
  problems.push(...verdict.problems.map((problem) => `${revision}: ${problem}`));

  console.log(`\n${revision}: ${results.size} scenarios`);
  console.log(`  ${verdict.passed.length} passed: ${verdict.passed.join(', ')}`);
  console.log(`  ${verdict.skipped.length} had nothing to judge: ${verdict.skipped.join(', ')}`);
  console.log(`  ${verdict.failedAsExpected.length} failed as expected:`);
  for (const { reason, fails } of gaps) console.log(`    ${reason}\n      ${fails.join(', ')}`);
}

await proxy.close();
await stack.stop();
await stopServices();

console.log(problems.length > 0 ? `\n${problems.join('\n')}` : '\nNo scenario failed unexpectedly.');
process.exitCode = problems.length > 0 ? 1 : 0;
