import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { getFieldByPath } from '../../model/object.ts';
import { readRelatedFile } from '../read/related-files.ts';
import { isChart } from './values-location.ts';

/** A key in the `values.yaml` of a chart. */
export interface ChartDefault {
  file: string;
  path: string[];
}

/** Reads the default values of the charts in a repository. Each file is read once. */
export class ChartDefaults {
  readonly #valueByFile = new Map<string, unknown>();

  /**
   * The defaults for a key, in a chart and in its subcharts. `unknown` stands for a chart that cannot be read.
   * `skipsOwn` leaves out the `values.yaml` of the chart itself.
   */
  async find(chart: string | undefined, keyPath: string[], skipsOwn = false): Promise<(ChartDefault | 'unknown')[]> {
    if (!chart) return ['unknown'];
    const found: (ChartDefault | 'unknown')[] = [];
    const file = path.join(chart, 'values.yaml');
    if (!skipsOwn && existsSync(file)) {
      const values = await this.#read(file);
      if (values === undefined) found.push('unknown');
      else if ((getFieldByPath(values, keyPath) ?? null) !== null) found.push({ file, path: keyPath });
    }
    const [name, ...pathInSubchart] = keyPath;
    for (const [subchartName, folder] of await this.#subchartsOf(chart)) {
      if (name === subchartName) found.push(...(await this.find(folder, pathInSubchart)));
      // Every subchart gets the global values. Only one level is followed, because `file://` paths may form a circle.
      else if (name === 'global') found.push(...(await this.#findGlobal(folder, keyPath)));
    }
    return found;
  }

  async #findGlobal(chart: string | undefined, keyPath: string[]): Promise<(ChartDefault | 'unknown')[]> {
    if (!chart) return ['unknown'];
    const file = path.join(chart, 'values.yaml');
    return getFieldByPath(await this.#read(file), keyPath) === undefined ? [] : [{ file, path: keyPath }];
  }

  /** The folder of each subchart, by the key of its values. One that is downloaded or packed has no folder. */
  async #subchartsOf(chart: string): Promise<Map<string, string | undefined>> {
    const chartsFolder = path.join(chart, 'charts');
    const subcharts = new Map<string, string | undefined>();
    for (const name of existsSync(chartsFolder) ? readdirSync(chartsFolder) : []) {
      const folder = path.join(chartsFolder, name);
      if (isChart(folder)) subcharts.set(name, folder);
      else if (name.endsWith('.tgz')) subcharts.set(name.replace(/-v?\d+\.\d+\.\d+.*/, ''), undefined);
    }
    for (const file of ['Chart.yaml', 'requirements.yaml']) {
      const dependencies = getFieldByPath(await this.#read(path.join(chart, file)), ['dependencies']);
      for (const dependency of Array.isArray(dependencies) ? dependencies : []) {
        const text = (key: string) => String(getFieldByPath(dependency, [key]) ?? '');
        const local = /^file:\/\/(.+)/.exec(text('repository'))?.[1];
        const folder = local ? path.resolve(chart, local) : path.join(chartsFolder, text('name'));
        subcharts.set(text('alias') || text('name'), isChart(folder) ? folder : undefined);
      }
    }
    return subcharts;
  }

  async #read(file: string): Promise<unknown> {
    if (!this.#valueByFile.has(file)) {
      const { documents } = await readRelatedFile(file);
      this.#valueByFile.set(file, documents[0] && (documents.find(({ value }) => value)?.value ?? null));
    }
    return this.#valueByFile.get(file);
  }
}
