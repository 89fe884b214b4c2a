import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { createHashRouter } from "react-router";
import { RouterProvider } from "react-router/dom";
import { queries } from "./api/queries.ts";
import { ROUTES } from "./routes.tsx";
import "./styles/index.css";

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <RouterProvider router={createHashRouter(ROUTES)} />
  </QueryClientProvider>,
);
