import { ABILITIES } from '#contract';
import { asArguments, type Elicitation, type Respondent, type Root, type SamplingRequest } from '#tools';

/** Stand-ins for the client of a tool that asks. One that is left out is a capability that the client lacks. */
export interface TestClient {
  elicit?: (request: Elicitation) => object | Promise<object>;
  sample?: (request: SamplingRequest) => object | Promise<object>;
  roots?: Root[];
}

export function testRespondent({ elicit, sample, roots }: TestClient): Respondent {
  const byCapability: Record<string, ((request: never) => object | Promise<object>) | undefined> = {
    elicitation: elicit,
    sampling: sample,
    roots: roots && ((): object => ({ roots })),
  };
  // An ability and a method both begin with the name of their capability.
  const standInFor = (name: string): (typeof byCapability)[string] => byCapability[name.split(/[./]/)[0]!];
  return {
    abilities: ABILITIES.filter(standInFor),
    async ask({ request: { method, params } }) {
      try {
        return { result: asArguments(await standInFor(method)!(params as never)) };
      } catch (error) {
        return { problem: `The client refused: ${(error as Error).message}` };
      }
    },
    detach: () => Promise.resolve(),
  };
}
