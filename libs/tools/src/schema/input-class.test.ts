import * as transformer from 'class-transformer';
import { Transform, Type } from 'class-transformer';
import * as rules from 'class-validator';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ArgumentChecker } from '#policy';
import { ToolParam } from '../author/decorators.js';
import { InputClass } from './input-class.js';

const read = (type: any) => new InputClass(type, transformer);
const propertiesOf = (type: any) => read(type).schema.properties;

enum Size {
  Small,
  Large,
}

class Line {
  @rules.IsEmail()
  contact!: string;

  @ToolParam()
  due!: Date;
}

describe('the schema of an input class', () => {
  it('has types, rules and descriptions, and requires all that is not marked optional', () => {
    class Input {
      @ToolParam({ description: 'A number' })
      @rules.Matches(/^A\d+$/)
      @rules.IsNotEmpty()
      orderId!: string;

      @rules.IsInt()
      @rules.Min(1)
      @rules.Max(9)
      count!: number;

      @ToolParam({ required: false })
      gift = false;

      @rules.IsOptional()
      @rules.IsEnum(Size)
      size?: Size;

      @rules.IsIn(['a', 'b'], { each: true })
      @rules.ArrayMaxSize(3)
      tags!: string[];

      @ToolParam({ type: () => [[Number]] })
      grid!: number[][];

      @ToolParam({ schema: { anyOf: [{ type: 'string' }, { type: 'number' }] } })
      either!: string | number;
    }
    expect(read(Input).schema).toEqual({
      type: 'object',
      additionalProperties: false,
      required: ['orderId', 'count', 'tags', 'grid', 'either'],
      properties: {
        orderId: { type: 'string', pattern: '^A\\d+$', minLength: 1, description: 'A number' },
        count: { type: 'integer', minimum: 1, maximum: 9 },
        gift: { type: 'boolean', default: false },
        size: { type: 'integer', enum: [0, 1] },
        tags: { type: 'array', maxItems: 3, items: { type: 'string', enum: ['a', 'b'] } },
        grid: { type: 'array', items: { type: 'array', items: { type: 'number' } } },
        either: { anyOf: [{ type: 'string' }, { type: 'number' }] },
      },
    });
  });

  it('finds a nested class by its annotation, by @Type and by its option', () => {
    class Input {
      @ToolParam()
      first!: Line;

      @rules.ValidateNested({ each: true })
      @Type(() => Line)
      second!: Line[];

      @ToolParam({ type: () => [Line] })
      third!: Line[];
    }
    const line = read(Line).schema;
    const lines = { type: 'array', items: line };
    expect(propertiesOf(Input)).toEqual({ first: line, second: lines, third: lines });
  });

  it('refers to a class that contains itself', () => {
    class Tree {
      @ToolParam({ type: () => [Tree], required: false })
      children?: Tree[];
    }
    const { $defs, ...tree } = read(Tree).schema;
    expect(tree.properties).toEqual({ children: { type: 'array', items: { $ref: '#/$defs/Tree' } } });
    expect($defs).toEqual({ Tree: tree });
  });

  it('gives the dotted path of each injected property', () => {
    class Owner {
      @ToolParam({ inject: 'caller.id' })
      id!: string;
    }
    class Input {
      @ToolParam()
      owner!: Owner;
    }
    expect(read(Input).inject).toEqual({ 'owner.id': 'caller.id' });
  });

  it('needs no type for an injected property', () => {
    class Input {
      @ToolParam({ inject: 'caller.groups' })
      groups!: string[];

      @ToolParam({ inject: 'caller.attributes' })
      attributes!: Record<string, string>;
    }
    expect(propertiesOf(Input)).toEqual({ groups: { type: 'array', items: {} }, attributes: {} });
  });

  it('keeps the declared type of a single value whose rule says "each"', () => {
    class Input {
      @rules.ValidateNested({ each: true })
      @Type(() => Line)
      line!: Line;
    }
    expect(propertiesOf(Input)).toEqual({ line: read(Line).schema });
  });

  it('leaves out what would refuse a valid value: a pattern with flags, and conditional rules', () => {
    class Input {
      @rules.Matches(/^a$/i)
      letter!: string;

      @rules.ValidateIf((input: Input) => input.letter === 'a')
      @rules.MinLength(5)
      reason!: string;
    }
    expect(propertiesOf(Input)).toEqual({ letter: { type: 'string' }, reason: { type: 'string' } });
    expect(read(Input).schema.required).toEqual(['letter']);
  });

  it('names the property whose type cannot be derived', () => {
    class Union {
      @ToolParam()
      value!: string | number;
    }
    class List {
      @ToolParam()
      values!: string[];
    }
    class Bare {
      value!: string;
    }
    class Traceless {
      declare street: string;
    }
    class Parcel {
      @ToolParam()
      address!: Traceless;
    }
    expect(() => read(Parcel)).toThrow('Traceless has no decorated property');
    expect(() => read(Union)).toThrow('the type of Union.value cannot be derived');
    expect(() => read(List)).toThrow('the type of the items of List.values cannot be derived');
    expect(() => read(Bare)).toThrow('Bare.value has no decorator');
  });

  it('agrees with class-validator on any mix of the rules that it states', () => {
    const bound = fc.integer({ min: 0, max: 6 });
    const kinds = [
      {
        type: Number,
        value: fc.integer({ min: -4, max: 16 }).map((whole) => whole / 2),
        rule: fc.oneof(
          bound.map(rules.Min),
          bound.map(rules.Max),
          fc.constantFrom(rules.IsInt(), rules.IsPositive()),
        ),
      },
      {
        type: String,
        value: fc.string({ unit: fc.constantFrom('a', 'Z', '1', ' ', '😀'), maxLength: 7 }),
        rule: fc.oneof(
          bound.map(rules.MinLength),
          bound.map(rules.MaxLength),
          fc.constantFrom(rules.IsNotEmpty(), rules.Length(2, 4), rules.IsAlpha(), rules.IsIn(['a', 'aZ1'])),
        ),
      },
      {
        type: [Number],
        value: fc.array(bound, { maxLength: 7 }),
        rule: fc.oneof(
          bound.map(rules.ArrayMinSize),
          bound.map(rules.ArrayMaxSize),
          bound.map((least) => rules.Min(least, { each: true })),
          fc.constantFrom(rules.ArrayUnique(), rules.ArrayNotEmpty()),
        ),
      },
    ];
    const cases = fc.oneof(
      ...kinds.map(({ type, value, rule }) =>
        fc.tuple(fc.constant(type), fc.array(rule, { maxLength: 3 }), fc.array<any>(value, { minLength: 8 })),
      ),
    );

    const agrees = fc.property(cases, ([type, decorators, values]) => {
      class Input {}
      for (const decorate of [ToolParam({ type: () => type as any }), ...decorators])
        decorate(Input.prototype, 'value');
      const checker = new ArgumentChecker({ inputSchema: read(Input).schema } as any);
      for (const value of values) {
        const isValid = rules.validateSync(Object.assign(new Input(), { value })).length === 0;
        expect('arguments' in checker.check({ value })).toBe(isValid);
      }
    });
    fc.assert(agrees, { seed: 5, numRuns: 200 });
  });
});

describe('an instance of an input class', () => {
  class Input {
    @ToolParam({ type: () => [Line] })
    lines!: Line[];

    @ToolParam({ required: false })
    @Transform(({ value }) => value.trim())
    note: string = 'none';
  }
  const line = { contact: 'a@example.com', due: '2030-01-02T00:00:00Z' };

  it('has nested instances, dates, defaults and transforms', async () => {
    const made: any = await read(Input).instantiate({ lines: [line] });
    expect(made.lines[0]).toBeInstanceOf(Line);
    expect(made).toMatchObject({ note: 'none', lines: [{ due: new Date(line.due) }] });
    expect(await read(Input).instantiate({ lines: [], note: ' x ' })).toMatchObject({ note: 'x' });
  });

  it('has free-form data as it was sent, whatever its keys', async () => {
    class Entry {
      @rules.IsObject()
      data!: object;

      @ToolParam()
      line!: Line;
    }
    const data = '{"constructor":"Ferrari","toString":1,"laps":[{"__proto__":{"valueOf":2}}]}';
    const made: any = await read(Entry).instantiate({ data: JSON.parse(data), line });
    expect(JSON.stringify(made.data)).toBe(data);
    expect(made.line).toBeInstanceOf(Line);
    expect(made.line.due).toEqual(new Date(line.due));
  });

  it('is held to the rules that no schema states, at any depth', async () => {
    await expect(
      read(Input).instantiate({ lines: [line, { contact: 'nobody', due: 'soon' }] }),
    ).rejects.toThrow('lines.1.contact must be an email\nlines.1.due must be a Date instance');
  });
});
