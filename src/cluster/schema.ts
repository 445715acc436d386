import { apiGroupOf } from '../model/object.ts';
import { ApiError } from './api-error.ts';
import type { Client } from './client.ts';
import { apiPath } from './discovery.ts';

/** The part of an OpenAPI schema that says which fields a kind has. */
export interface OpenApiSchema {
  type?: string;
  properties?: Record<string, OpenApiSchema>;
  additionalProperties?: OpenApiSchema | boolean;
  items?: OpenApiSchema;
  pattern?: string;
  /** A built-in kind refers to its parts. */
  $ref?: string;
  allOf?: OpenApiSchema[];
  'x-kubernetes-int-or-string'?: boolean;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
  'x-kubernetes-group-version-kind'?: { group: string; version: string; kind: string }[];
}

/** The schemas of an API version. */
export interface Schemas {
  byKind: Map<string, OpenApiSchema>;
  /** The schema that this one stands for. */
  resolve: (schema: OpenApiSchema) => OpenApiSchema;
}

/** From OpenAPI, which any user may read. Empty where there are none. */
export async function readSchemas(client: Client, apiVersion: string): Promise<Schemas> {
  type Document = { components?: { schemas?: Record<string, OpenApiSchema> } };
  const document = await client
    .request<Document>({ path: ['openapi', 'v3', ...apiPath(apiVersion)], optional: true })
    .catch((error) => (error instanceof ApiError ? undefined : Promise.reject(error)));
  const named = document?.components?.schemas ?? {};
  const kinds = Object.values(named).flatMap((schema) =>
    (schema['x-kubernetes-group-version-kind'] ?? [])
      .filter(({ group }) => group === apiGroupOf(apiVersion))
      .map(({ kind }) => [kind, schema] as const),
  );
  return {
    byKind: new Map(kinds),
    resolve: (schema) => named[(schema.$ref ?? schema.allOf?.[0]?.$ref)?.split('/').at(-1) ?? ''] ?? schema,
  };
}

/** Whether a field that the schema does not list may be stored. Nothing is known about a schema with no type. */
export function keepsUnknownFields(schema: OpenApiSchema): boolean {
  return Boolean(schema['x-kubernetes-preserve-unknown-fields'] || schema.additionalProperties || !schema.type);
}
