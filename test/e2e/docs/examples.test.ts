import { randomBytes } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { createDatabase, createVhost, freePort, type Stack, startStack } from '../../harness/index.js';
import { type Example, example, examplesOf, PAGES, readProjectFile } from './pages.js';
import { NOT_RUN, type Plan, PLANS } from './plans.js';
import { Reader } from './reader.js';
import { startSurroundings, type Surroundings } from './surroundings.js';

let around: Surroundings;
let stack: Stack;

beforeAll(async () => {
  around = await startSurroundings();
  const [database, vhost] = await Promise.all([createDatabase(), createVhost()]);
  stack = await startStack({
    mode: 'embedded',
    args: ['--demo'],
    env: {
      DATABASE_URL: database.url,
      AMQP_URL: vhost.url,
      TOOLGATE_METRICS_PORT: String(await freePort()),
      TOOLGATE_WEBHOOK_URL: around.webhook.url,
      TOOLGATE_WEBHOOK_SECRET: randomBytes(32).toString('base64'),
    },
  });
  return async () => {
    await stack.stop();
    await Promise.all([database.drop(), vhost.drop(), around.close()]);
  };
});

function run(reader: Reader, { language, code }: Example, { given = '', followedBy = '' }: Partial<Plan>) {
  if (language === 'sh') return reader.shell(code);
  if (language === 'http') return reader.http(code);
  if (language === 'ts' || language === 'js') {
    const name = /^\/\/ (\S+\.[tj]s)\n/.exec(code)?.[1] ?? `example.${language}`;
    return reader.script(name, [given, code, followedBy].join('\n'));
  }
  throw new Error(`An example in "${language}" needs a plan in test/e2e/docs/plans.ts`);
}

it('has an example for each plan', () => {
  for (const [page, plans] of Object.entries(PLANS))
    for (const { has } of plans) expect(() => example(page, has)).not.toThrow();
});

describe.each(PAGES.filter((page) => examplesOf(page).length > 0))('%s', { timeout: 180_000 }, (page) => {
  let reader: Reader;
  let previous = '';

  beforeAll(() => (reader = new Reader(stack, around)).begin());
  afterAll(() => reader.end());

  for (const found of examplesOf(page)) {
    const { code } = found;
    const plan: Partial<Plan> = PLANS[page]?.find(({ has }) => code.includes(has)) ?? {};
    const title = code.replace(/\s+/g, ' ').slice(0, 80);
    const notRun = plan.notRun ?? NOT_RUN.find(([sign]) => sign.test(code))?.[1];

    const { testedIn, has } = plan;
    if (testedIn) {
      it(`${title}: is taken by ${testedIn}`, () => expect(readProjectFile(testedIn)).toContain(`'${has}'`));
      continue;
    }
    if (notRun) {
      it.skip(`${title}: ${notRun}`);
      continue;
    }
    it(title, async () => {
      await plan.before?.(reader);
      const output = (await (plan.run?.(reader, code, previous) ?? run(reader, found, plan))) ?? '';
      previous = output;

      if (!plan.run) expect(output).not.toMatch(/"?isError"?: ?true|"error":/);
      if (plan.prints) expect(output).toMatch(plan.prints);
      await plan.after?.(reader, output);
    });
  }
});
