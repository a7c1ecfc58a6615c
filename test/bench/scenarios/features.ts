import { join } from 'node:path';
import type { Scenario } from '../bench.js';
import type { Workload } from '../load/generator.js';
import { type Contender, describe } from '../measure/compare.js';
import { QUOTE_SCHEMA } from '../servers/quotes.js';

const TOOLS = join(import.meta.dirname, '../servers/coded-tools.ts');
const SIZES = [5, 50];

const RULES = {
  quoteWithRules: {
    when: '"*" in caller.groups',
    guard: 'args.id > 0',
    inject: { userId: 'caller.id' },
    injectHeaders: { 'X-User': 'caller.id' },
  },
};

function quoting(tool: string, lines: number): Workload {
  const line = (index: number) => ({ isbn: `978-0-14-${index}`, count: 2, note: 'Hardback, if in stock' });
  const json = JSON.stringify(Array.from({ length: lines }, (_, index) => line(index)));
  return {
    tool,
    args: (id) => `{"id":${id},"lines":${json}}`,
    verify: (text, id) => text.includes(`quote-${id}`),
  };
}

function throughInvoker(inner: Workload): Workload {
  const args = (id: number) => `{"toolName":"${inner.tool}","parameters":${inner.args(id)}}`;
  return { ...inner, tool: 'invokeTool', args };
}

function documentOf(operationId: string): object {
  const requestBody = { required: true, content: { 'application/json': { schema: QUOTE_SCHEMA } } };
  const paths = {
    '/quotes': { post: { operationId, requestBody, responses: { 200: { description: 'Done' } } } },
  };
  return { openapi: '3.0.3', info: { title: 'Quotes', version: '1' }, paths };
}

export default {
  title:
    'a read of 5 and of 50 order lines: through invokeTool, with rules, capped and coded, beside a plain one',
  async run(bench) {
    const { stack, ...toolgate } = await bench.toolgate();
    const upstreams = { quote: {}, quoteWithRules: {}, quoteCapped: { maxConcurrency: 64 } };
    for (const [name, settings] of Object.entries(upstreams)) {
      await stack.importApi(name.toLowerCase(), documentOf(name), { baseUrl: bench.backendUrl, ...settings });
      await stack.admin.patch(`/gateways/default/tools/${name}`, { readOnly: true, ...RULES[name] });
    }
    const coded = await stack.startWorker(['--tools', TOOLS]);
    const { headers } = await stack.createKey({
      groups: ['*'],
      rateLimit: { calls: 100_000, perSeconds: 1 },
    });

    const rows = [];
    for (const lines of SIZES) {
      const plain = { ...toolgate, headers, name: 'Plain reads', workload: quoting('quote', lines) };
      const cases: Record<string, Partial<Contender>> = {
        invokeTool: { workload: throughInvoker(plain.workload) },
        'condition, guard and injection': { workload: quoting('quoteWithRules', lines) },
        'maxConcurrency 64': { workload: quoting('quoteCapped', lines) },
        coded: {
          workload: quoting('quoteCoded', lines),
          processes: { ...plain.processes, worker: coded.pid },
        },
      };
      for (const [name, feature] of Object.entries(cases))
        rows.push(
          ...describe(`${name}, ${lines} lines`, await bench.compare({ ...plain, ...feature }, plain)),
        );
    }
    return rows;
  },
} satisfies Scenario;
