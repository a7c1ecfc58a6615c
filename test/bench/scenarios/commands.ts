import { Program } from '../../harness/system/program.js';
import type { Scenario } from '../bench.js';
import { timeCommand } from '../measure/commands.js';
import { median } from '../measure/report.js';
import { catalogOf } from '../servers/operations.js';

const COMMANDS = [['--help'], ['tools'], ['call', 'getBook', 'id:=1'], ['doctor']];

export default {
  title: "the command line's start-up, beside an empty Node.js program's",
  async run(bench) {
    const timers = new Map([['node, doing nothing', timeEmptyProgram]]);
    for (const size of bench.settings.smoke ? [20] : [500, 5000]) {
      const { stack } = await bench.toolgate({ mode: 'embedded', operations: catalogOf(size) });
      for (const args of COMMANDS)
        timers.set(`toolgate ${args.join(' ')}, with ${size} tools`, () => timeCommand(stack, args));
    }

    const times = new Map([...timers.keys()].map((name): [string, number[]] => [name, []]));
    for (let round = 0; round < bench.settings.rounds; round++) {
      for (const [name, time] of timers) times.get(name)!.push(await time());
    }
    return [...times].map(([command, rounds]) => ({
      command,
      'median ms': median(rounds),
      'least ms': Math.min(...rounds),
    }));
  },
} satisfies Scenario;

async function timeEmptyProgram(): Promise<number> {
  const start = performance.now();
  await new Program(process.execPath, ['--eval', '']).exited;
  return performance.now() - start;
}
