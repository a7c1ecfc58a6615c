import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { scratchFolder } from '../../harness/index.js';
import { PROJECT_ROOT } from '../../harness/system/folders.js';
import { provide } from '../../harness/system/install.js';
import { execute } from '../../harness/system/program.js';
import { example } from '../docs/pages.js';

const CHART = join(PROJECT_ROOT, 'deploy/helm/toolgate');
const HELM = {
  name: 'Helm',
  variable: 'TOOLGATE_TEST_HELM',
  paths: ['bin/helm'],
  condaPackage: 'kubernetes-helm',
};

const MANUAL_VALUES = example('docs/deploying.md', 'caSecretName:');

/** Runs Helm on the chart with `changes` over `values`. */
export async function helm(command: string[], changes: object = {}, values = MANUAL_VALUES): Promise<string> {
  const cwd = scratchFolder('helm');
  writeFileSync(join(cwd, 'values.yaml'), values);
  writeFileSync(join(cwd, 'changes.json'), JSON.stringify(changes));
  const args = [...command, CHART, '--values=values.yaml,changes.json', '--kube-version=1.30.0'];
  return (await execute((await provide(HELM)).program, args, { cwd, env: { HOME: cwd } })).stdout;
}

/** What the release "toolgate" would install. */
export class Release {
  constructor(readonly resources: any[]) {}

  static async render(changes?: object, values?: string): Promise<Release> {
    const text = await helm(['template', 'toolgate', '--namespace=agents'], changes, values);
    return new Release(parseAllDocuments(text).flatMap((document) => document.toJS() ?? []));
  }

  all(kind: string): any[] {
    return this.resources.filter((resource) => resource.kind === kind);
  }

  get(kind: string, component: string): any {
    return this.all(kind).find(({ metadata }) => metadata.name === `toolgate-${component}`);
  }

  container(component: string): any {
    return this.get('Deployment', component).spec.template.spec.containers[0];
  }

  /** As a kubelet would fill it in from a Secret with these keys. */
  environment(component: string, secret: Record<string, string>): Record<string, string> {
    const entries = this.container(component).env.flatMap(({ name, value, valueFrom }: any) => {
      const filled = value ?? secret[valueFrom.secretKeyRef.key];
      if (filled === undefined && !valueFrom.secretKeyRef.optional) throw new Error(`No secret for ${name}`);
      return filled === undefined ? [] : [[name, filled]];
    });
    return Object.fromEntries(entries);
  }
}
