import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { type Agent, scratchFolder, textOf } from '../../harness/index.js';

/** An author's project outside the checkout, with no `node_modules`. */
export function writeProject(files: Record<string, string>): string {
  const folder = scratchFolder('project');
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

/** A JavaScript module whose default export is `tools`, an expression that may use `tool` and `registry`. */
export function writeTools(tools: string): string {
  const source = `
    import { defineTool, ToolError, ToolRegistry } from 'toolgate/tools';
    const open = { type: 'object', additionalProperties: true };
    const tool = (name, run, more) => defineTool({ name, description: name, readOnly: true, inputSchema: open, run, ...more });
    const registry = new ToolRegistry(${tools});
    export default registry;`;
  return join(writeProject({ 'tools.mjs': source }), 'tools.mjs');
}

/** Both ways of writing a tool, spread over files as a Nest project's are, with the imports that people write. */
export const TYPESCRIPT_SOURCES = {
  'src/types.ts': `
    export interface Quote { total: number }
    export enum Speed { Slow = 'slow', Fast = 'fast' }`,
  'src/input.ts': `
    import { Type } from 'class-transformer';
    import { IsEnum, IsInt, Min, ValidateNested } from 'class-validator';
    import { ToolParam } from 'toolgate/tools';
    import { Speed } from './types.js';

    export class Line {
      @IsInt() @Min(1) count!: number;
    }
    export class Basket {
      @ValidateNested({ each: true }) @Type(() => Line) lines!: Line[];
      @ToolParam({ description: 'How fast', required: false }) @IsEnum(Speed) speed?: Speed;
    }`,
  'src/index.ts': `
    import { CanActivate, ExecutionContext, Injectable, Module, UseGuards } from '@nestjs/common';
    import { Reflector } from '@nestjs/core';
    import { defineTool, Tool, ToolContext, ToolError } from 'toolgate/tools';
    import { z } from 'zod';
    import { Basket } from './input.js';
    import { Quote } from './types.js';

    @Injectable()
    class Prices { each = 7; }

    @Injectable()
    class Known implements CanActivate {
      constructor(readonly reflector: Reflector) {}
      canActivate(execution: ExecutionContext) { return execution.getHandler().name === 'quote'; }
    }

    @Injectable()
    class Shop {
      constructor(private readonly prices: Prices) {}

      @Tool({ description: 'Price a basket', readOnly: true })
      @UseGuards(Known)
      quote({ lines }: Basket, context: ToolContext): Quote {
        if (lines.length === 0) throw new ToolError('The basket of ' + context.gateway + ' is empty.');
        return { total: lines.reduce((sum, { count }) => sum + count * this.prices.each, 0) };
      }
    }

    const double = defineTool({
      name: 'double',
      description: 'Double a number',
      inputSchema: z.object({ value: z.number() }),
      run: ({ value }) => value * 2,
    });

    const shout = defineTool({
      name: 'shout',
      description: 'Shout a word',
      inputSchema: { type: 'object', properties: { word: { type: 'string' } }, required: ['word'] },
      run: ({ word }) => word.toUpperCase(),
    });

    @Module({ providers: [Prices, Shop, { provide: 'functions', useValue: [double, shout] }] })
    export default class ShopModule {}`,
};

/** Calls the tools of `TYPESCRIPT_SOURCES`. */
export async function expectShop(agent: Agent): Promise<void> {
  const answer = async (name: string, args: Record<string, unknown>) =>
    textOf(await agent.callTool({ name, arguments: args }));

  expect((await agent.listTools()).find(({ name }) => name === 'quote').inputSchema).toMatchObject({
    required: ['lines'],
    properties: {
      lines: { items: { properties: { count: { type: 'integer', minimum: 1 } } } },
      speed: { enum: ['slow', 'fast'], description: 'How fast' },
    },
  });
  expect(await answer('quote', { lines: [{ count: 2 }] })).toBe('{"total":14}');
  expect(await answer('quote', { lines: [] })).toMatch(/^The basket of \S+ is empty\.$/);
  expect(await answer('double', { value: 21 })).toBe('42');
  expect(await answer('shout', { word: 'hey' })).toBe('HEY');
}
