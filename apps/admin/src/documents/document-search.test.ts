import { describe, expect, it } from 'vitest';
import type { Download } from '#forwarding';
import { DocumentSearch } from './document-search.js';

const ORIGIN = 'http://service.test';
const DOCUMENT = '{"openapi":"3.0.0","paths":{}}';
const PAGE = '<!DOCTYPE html><div id="app"></div>';

/** The paths of the documents that are found on a site, which is only this table. */
async function find(start: string, site: Record<string, string | object | Download>): Promise<string[]> {
  const fetch = async (url: string): Promise<Download> => {
    expect(new URL(url).origin).toBe(ORIGIN);
    const answer = site[url.slice(ORIGIN.length)] ?? { status: 404, text: '' };
    if (typeof answer === 'string') return { status: 200, text: answer };
    return 'status' in answer ? (answer as Download) : { status: 200, text: JSON.stringify(answer) };
  };
  const documents = await new DocumentSearch({ fetch }).find(ORIGIN + start);
  return documents.map(({ url = '' }) => url.slice(ORIGIN.length));
}

describe('finds', () => {
  it('a document, and forgets the query that may hold a key', async () => {
    expect(await find('/spec?key=secret', { '/spec?key=secret': DOCUMENT })).toEqual(['/spec']);
  });

  it("springdoc's groups, past the pet store that its script still names", async () => {
    const found = await find('/shop/swagger-ui.html', {
      '/shop/swagger-ui.html': { status: 302, location: '/shop/swagger-ui/index.html', text: '' },
      '/shop/swagger-ui/index.html': '<script src="./swagger-initializer.js"></script>',
      '/shop/swagger-ui/swagger-initializer.js':
        'SwaggerUIBundle({ url: "https://pets.test/v2.json", "configUrl" : "/shop/docs/config" })',
      '/shop/docs/config': { urls: [{ url: '/shop/docs/a' }, { url: '/shop/docs/b' }] },
      '/shop/docs/a': DOCUMENT,
      '/shop/docs/b': DOCUMENT,
    });
    expect(found).toEqual(['/shop/docs/a', '/shop/docs/b']);
  });

  it.each([
    '/shop/doc.html',
    '/shop/swagger-ui.html',
    '/shop/swagger-ui/',
    '/shop/webjars/swagger-ui/index.html',
  ])("springfox's groups under a context path, from %s", async (page) => {
    const found = await find(page, {
      [page]: PAGE,
      '/shop/v3/api-docs/swagger-config': { code: 401, msg: 'Log in' },
      '/shop/swagger-resources': [{ url: '/v2/api-docs?group=用户' }, { location: '/v2/api-docs?group=b' }],
      '/shop/v2/api-docs?group=%E7%94%A8%E6%88%B7': DOCUMENT,
      '/shop/v2/api-docs?group=b': DOCUMENT,
    });
    expect(found).toEqual(['/shop/v2/api-docs', '/shop/v2/api-docs']);
  });

  it('the document that a page names inline or in its query', async () => {
    const site = {
      '/docs': `<script>SwaggerUIBundle({ url: '/openapi.json' })</script>`,
      '/openapi.json': DOCUMENT,
    };
    expect(await find('/docs', site)).toEqual(['/openapi.json']);
    expect(await find('/ui?url=/a.yaml', { '/ui?url=/a.yaml': PAGE, '/a.yaml': 'openapi: 3.1.0' })).toEqual([
      '/a.yaml',
    ]);
  });

  it("springfox's groups where its page has a base URL of its own, without their Swagger 1 twins", async () => {
    const found = await find('/shop/help/swagger-ui/', {
      '/shop/help/swagger-ui/': PAGE,
      '/shop/help/swagger-resources': [
        { url: '/api-docs', swaggerVersion: '1.2' },
        { url: '/v2/api-docs', swaggerVersion: '2.0' },
      ],
      '/shop/v2/api-docs': DOCUMENT,
      '/v2/api-docs': DOCUMENT,
    });
    expect(found).toEqual(['/shop/v2/api-docs']);
  });

  it("the documents of Swashbuckle's pages, old and new", async () => {
    const site = {
      '/swagger/index.html': '<script src="index.js" charset="utf-8"></script>',
      '/swagger/index.js': `SwaggerUIBundle(JSON.parse('{"urls":[{"url":"Sales API/swagger.json"}]}'))`,
      '/swagger/Sales%20API/swagger.json': DOCUMENT,
      '/shop/swagger/ui/index': `<script>c = { rootUrl: 'http://inner:80/shop', discoveryPaths: arrayFrom('swagger/docs/v1') }`,
      '/shop/swagger/docs/v1': DOCUMENT,
    };
    expect(await find('/swagger/index.html', site)).toEqual(['/swagger/Sales%20API/swagger.json']);
    expect(await find('/shop/swagger/ui/index', site)).toEqual(['/shop/swagger/docs/v1']);
  });

  it("the document of Gitea's page", async () => {
    const site = {
      '/api/swagger': '<div id="swagger-ui" data-source="/swagger.v1.json"></div>',
      '/swagger.v1.json': DOCUMENT,
    };
    expect(await find('/api/swagger', site)).toEqual(['/swagger.v1.json']);
  });

  it('the document that Express and Nest put in a script', async () => {
    const swaggerDoc = { openapi: '3.0.0', servers: [{ url: '/v1' }], paths: {} };
    const script = `let options = ${JSON.stringify({ swaggerDoc, customOptions: {} }, null, 2)};`;
    const page = `<script src='./api/swagger-ui-init.js'></script>`;
    const fetch = async (url: string) => ({ status: 200, text: url.endsWith('.js') ? script : page });
    const documents = await new DocumentSearch({ fetch }).find(`${ORIGIN}/api`);
    expect(documents.map(({ text }) => JSON.parse(text))).toEqual([swaggerDoc]);
  });

  it('a document in a usual place, where every other path answers with the page', async () => {
    const site = {
      '/doc.html': PAGE,
      '/swagger-resources': PAGE,
      '/v3/api-docs': PAGE,
      '/v2/api-docs': DOCUMENT,
    };
    expect(await find('/doc.html', site)).toEqual(['/v2/api-docs']);
  });
});

describe('refuses', () => {
  it.each([
    ['a page that leads nowhere', { '/': PAGE }, 'Also tried: /v3/api-docs/swagger-config (404)'],
    ['a missing group', { '/': [{ url: '/a' }, { url: '/b' }], '/a': DOCUMENT }, '/b answered 404'],
    ['a group behind a login', { '/': [{ url: '/a' }], '/a': PAGE }, '/a is listed as a document'],
    [
      'to call what another kind of page names',
      { '/': `<script>post({ url: '/logout' })</script>` },
      'leads to no document',
    ],
    ['a locked document', { '/': { status: 401, text: '' } }, "Check the upstream's credentials"],
    [
      'a document that sends a stranger to the login page',
      { '/': { status: 302, location: '/login?next=%2F', text: '' }, '/login?next=%2F': PAGE },
      "redirects to the web page /login, which leads to no document. If that is a login page, give the upstream's credentials",
    ],
    ['a redirect loop', { '/': { status: 302, location: '/', text: '' } }, 'redirects too many times'],
    [
      'a redirect to another origin',
      { '/': { status: 301, location: 'https://other.test/a?key=secret', text: '' } },
      'redirects to another origin: https://other.test/a. ',
    ],
  ])('%s', async (_case, site, message) => {
    await expect(find('/', site)).rejects.toThrow(message);
  });
});
