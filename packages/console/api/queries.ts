import type { DescMessage, DescMethodUnary, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import { keepPreviousData, MutationCache, QueryCache, QueryClient, skipToken } from "@tanstack/react-query";
import { useMutation, type UseMutationResult, useQuery, type UseQueryResult } from "@tanstack/react-query";
import { useState } from "react";
import { InterlockError } from "#core/errors";
import { stringifyJson } from "#json/stringify";
import { call, failedWith } from "./call.ts";

export const SESSION_KEY = ["session"];
/** How often a screen that follows events asks again. */
export const LIVE_MS = 1000;
/** The same, for figures that cost more to work out or change slowly. */
export const SLOW_MS = 5000;
export const PAGE_SIZE = 50;

/** Whichever call learns that the session has ended brings back the sign-in screen. */
function noticeSignOut(error: unknown): void {
  if (failedWith(error, "unauthenticated")) queries.setQueryData(SESSION_KEY, null);
}

export const queries: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError: noticeSignOut }),
  mutationCache: new MutationCache({ onError: noticeSignOut }),
  defaultOptions: {
    queries: {
      // Interlock may be on this very machine, so being offline says nothing of it.
      networkMode: "always",
      gcTime: 60_000,
      retry: (failures, error) => failures < 1 && error instanceof InterlockError && error.retryable,
      queryKeyHashFn: stringifyJson,
    },
    mutations: { networkMode: "always" },
  },
});

export interface ReadOptions {
  /** Asks again this often, in milliseconds. */
  every?: number;
  /** Shows the last answer until the one for a changed request arrives. */
  keep?: boolean;
  /** For costly work: done when asked for, and never again by itself. */
  once?: boolean;
}

/** Reads from the API, unless the request is undefined. */
export function useRead<In extends DescMessage, Out extends DescMessage>(
  method: DescMethodUnary<In, Out>,
  request: MessageInitShape<In> | undefined,
  { every, keep = false, once = false }: ReadOptions = {},
): UseQueryResult<MessageShape<Out>> {
  return useQuery<MessageShape<Out>>({
    queryKey: [method.name, request],
    queryFn: request === undefined ? skipToken : ({ signal }) => call(method, request, signal),
    refetchInterval: every,
    placeholderData: keep ? keepPreviousData : undefined,
    ...(once && { staleTime: "static", gcTime: 0, retry: false }),
  });
}

/** Makes a change, and then reads again whatever is on screen. */
export function useChange<In extends DescMessage, Out extends DescMessage>(
  method: DescMethodUnary<In, Out>,
  done?: (response: MessageShape<Out>) => unknown,
): UseMutationResult<MessageShape<Out>, Error, MessageInitShape<In>> {
  return useMutation({
    mutationFn: (request: MessageInitShape<In>) => call(method, request),
    onSuccess: (response) => void done?.(response),
    onSettled: () => void queries.invalidateQueries(),
  });
}

export interface Cursor {
  /** The `after` of the page on screen. */
  after: string | undefined;
  next: (after: string) => void;
  back: () => void;
}

/** A place in a list. It goes back to the first page when `filters` change. */
export function useCursor(filters: unknown = null): Cursor {
  const key = stringifyJson(filters);
  const [place, setPlace] = useState<{ key: string; trail: string[] }>({ key, trail: [] });
  const trail = place.key === key ? place.trail : [];
  return {
    after: trail.at(-1),
    next: (after) => setPlace({ key, trail: [...trail, after] }),
    back: () => setPlace({ key, trail: trail.slice(0, -1) }),
  };
}
