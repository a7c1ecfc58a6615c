import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseJson, type JsonObject } from '#contract';
import { ArgumentChecker } from '../../policy/src/arguments/checker.js';
import { DocumentError, importOperation } from './index.js';
import { argumentNames, imported, onlyTool, openApi } from './testing/documents.js';
import { portabilityFault } from './testing/portability.js';

interface Case {
  id: string;
  spec: object;
  arguments?: JsonObject;
  argumentsRaw?: string;
  expect: { noRequest?: boolean; schemaHas?: string[]; schemaLacks?: string[]; schemaRequired?: string[] };
}

const cases: Case[] = JSON.parse(
  readFileSync(new URL('../../../test/fixtures/cases.json', import.meta.url), 'utf8'),
);
/** Their arguments fit the schema, and are refused when the request is written. */
const REFUSED_LATER = ['path-dot-segment', 'header-value-with-newline'];

describe('importing a document', () => {
  it.each(cases)('lists and checks the arguments of $id', ({ id, spec, expect: expected, ...call }) => {
    const tool = onlyTool(spec);
    const checker = new ArgumentChecker(tool.definition);
    const checked = checker.check(
      checker.respell(call.arguments ?? (parseJson(call.argumentsRaw ?? '') as JsonObject)),
    );

    expect(portabilityFault(tool.definition)).toBeUndefined();
    expect(argumentNames(tool)).toEqual(expect.arrayContaining(expected.schemaHas ?? []));
    expect(argumentNames(tool).filter((name) => expected.schemaLacks?.includes(name))).toEqual([]);
    expect(tool.definition.inputSchema.required ?? []).toEqual(
      expect.arrayContaining(expected.schemaRequired ?? []),
    );
    expect('problem' in checked).toBe(expected.noRequest === true && !REFUSED_LATER.includes(id));
  });

  it('skips only the faulty operations, and says why', () => {
    const { tools, skipped } = imported(
      openApi({
        '/good': { get: { responses: { 200: { $ref: '#/gone' } } }, put: 'soon' },
        '/a': { get: { parameters: [{ $ref: '#/components/parameters/Gone' }] } },
        '/b': { post: { requestBody: { $ref: 'bodies.yaml#/Book' } } },
        '/c': { $ref: '#/paths/~1c' },
        '/d/{id': { get: {} },
        '/../e': { get: {} },
        good: { get: {} },
        'x-internal': { get: {} },
      }),
    );
    expect(tools.map(({ operation }) => operation.path)).toEqual(['/good']);
    expect(skipped.map(({ method, path, reason }) => `${method} ${path}: ${reason}`)).toEqual([
      'PUT /good: The operation is not an object.',
      '* /c: The reference "#/paths/~1c" is circular.',
      'GET /a: The reference "#/components/parameters/Gone" leads nowhere.',
      'POST /b: The reference "bodies.yaml#/Book" is outside the document, and is never fetched.',
      'GET /d/{id: The path has an unmatched brace.',
      'GET /../e: The path leaves the base URL through "..".',
      'GET good: An earlier operation is also GET /good.',
    ]);
  });

  it.each(['/%2e%2E/a', '/a/..;/b', '/a\\..\\b', '/a%2F..'])(
    'skips %s, which a server reads as ".."',
    (path) => {
      expect(imported(openApi({ [path]: { get: {} } })).skipped[0]?.reason).toContain('leaves the base URL');
    },
  );

  it('reads what OpenAPI 3.2 adds', () => {
    const content = { 'application/x-www-form-urlencoded': { $ref: '#/components/mediaTypes/Search' } };
    const item = {
      query: { parameters: [{ name: 'search', in: 'querystring', content }] },
      additionalOperations: { COPY: {} },
    };
    const components = { pathItems: { item }, mediaTypes: { Search: { schema: { type: 'object' } } } };
    const { tools } = imported(
      openApi({ '/books': { $ref: '#/components/pathItems/item' } }, { openapi: '3.2.0', components }),
    );
    expect(tools).toMatchObject([
      {
        definition: { readOnly: true, inputSchema: { properties: { search: { type: 'object' } } } },
        operation: { method: 'QUERY', parameters: [{ in: 'querystring' }] },
      },
      { definition: { readOnly: false }, operation: { method: 'COPY' } },
    ]);
  });

  it.each([
    [{}, 'GET /books'],
    [{ summary: 'list', tags: ['book-controller'] }, 'list (book-controller: GET /books)'],
    [
      { summary: 'List books', description: 'Newest [first](http://a.test).\0', deprecated: true },
      'Deprecated. List books\nNewest first.',
    ],
    [{ description: 'A sentence. '.repeat(500) }, 'A sentence. '.repeat(85).trim()],
  ])('describes an operation, case %#', (get, description) => {
    expect(onlyTool(openApi({ '/books': { get } })).definition.description).toBe(description);
  });
});

describe('a damaged document', () => {
  const keys =
    `$ref type format items properties required allOf oneOf anyOf enum const default nullable pattern
    minimum multipleOf additionalProperties prefixItems name in schema content style parameters requestBody
    servers url consumes itemSchema contentMediaType contentType discriminator mapping propertyName additionalOperations
    operationId summary tags encoding __proto__ constructor`.split(/\s+/);
  const words = `object array string integer null file binary int64 body formData path query header # #/paths
    #/components/schemas/Menu #/definitions/Order multipart/form-data */* { ( __proto__`.split(/\s+/);
  const { junk } = fc.letrec((tie) => ({
    junk: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom<unknown>(...words, null, true, false, 0, -1, 1e300),
      fc.string({ unit: 'binary', maxLength: 5 }),
      fc.array(tie('junk'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom(...keys), tie('junk'), { maxKeys: 4 }),
    ),
  }));
  const containersOf = (value: unknown): object[] =>
    typeof value === 'object' && value ? [value, ...Object.values(value).flatMap(containersOf)] : [];

  it('is refused whole, or gives plain data and tools that compile', () => {
    const edit = fc.tuple(fc.nat(), fc.oneof(fc.nat(), fc.constantFrom(...keys)), junk);
    const property = fc.property(
      fc.constantFrom(...cases),
      fc.array(edit, { maxLength: 6 }),
      ({ spec }, edits) => {
        const document = structuredClone(spec);
        for (const [place, member, value] of edits) {
          const containers = containersOf(document);
          const target = containers[place % containers.length] ?? {};
          const own = Object.keys(target);
          const key = typeof member === 'string' ? member : (own[member % own.length] ?? '0');
          Object.defineProperty(target, key, {
            value: structuredClone(value),
            enumerable: true,
            configurable: true,
          });
        }

        let api;
        try {
          api = imported(document);
        } catch (error) {
          expect(error).toBeInstanceOf(DocumentError);
          return;
        }
        expect(JSON.stringify(structuredClone(api))).toBe(JSON.stringify(api));
        for (const { definition } of api.tools) {
          expect(portabilityFault(definition)).toBeUndefined();
          expect(JSON.stringify(new ArgumentChecker(definition).check({}))).not.toContain("The tool's");
        }
      },
    );
    fc.assert(property, {
      seed: Number(process.env.FUZZ_SEED ?? 1),
      numRuns: Number(process.env.FUZZ_RUNS ?? 600),
    });
  }, 600_000);
});

describe('defining a tool by hand', () => {
  const input = { name: 'find book', method: 'get', path: '/books/{id}', description: 'Find a book.' };

  it('follows the conventions of an import', () => {
    const parameters = [{ name: 'X-Key', in: 'header' }];
    const tool = importOperation({ ...input, parameters }, { credentialNames: ['x-key'] });
    expect(tool.definition).toMatchObject({ name: 'find_book', description: 'Find a book.', readOnly: true });
    expect(argumentNames(tool)).toEqual(['id']);
    expect(tool.notes).toHaveLength(2);
  });

  it('refuses what an import would skip', () => {
    expect(() => importOperation({ ...input, method: 'GET /' })).toThrow(DocumentError);
    expect(() => importOperation({ ...input, requestBody: { $ref: '#/gone' } })).toThrow(/leads nowhere/);
  });
});
