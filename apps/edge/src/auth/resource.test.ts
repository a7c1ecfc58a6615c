import { expect, it } from 'vitest';
import { Settings } from '#runtime';
import { ownAudiences } from './resource.js';

it("takes any spelling of the gateway's addresses for its audience, and nothing else", () => {
  const settings = Settings.read({ TOOLGATE_PUBLIC_URL: 'https://example.com/ai' });
  const own = ['https://example.com/ai/mcp', 'HTTPS://Example.COM/ai/sse', 'https://example.com:443/ai/mcp/'];
  const foreign = [
    'https://example.com/AI/mcp',
    'http://example.com/ai/mcp',
    'https://example.com/ai/mcp?a',
    'https://example.com/ai/api-gateway/shop/mcp',
    'mcp',
    undefined,
  ];

  expect(ownAudiences(settings, 'default', [...own, ...foreign])).toEqual(own);
});
