import type { Random } from "./random.ts";

/** What a slot such as `{{money}}` may become. `#` is a random digit. */
const SLOTS: Readonly<Record<string, string>> = {
  money: "$###|$#,###|### USD|€###.##|#### dollars|$##,000|#.# BTC",
  number: "#|##|###",
  serial: "######|###-###-####|P-#####|AB####X|acct####|0x##af##c###",
  iban: "XX####################|account ##########|IBAN XX## #### #### ####",
  phone: "555-01##|+1 555 01##",
  mailbox: "{{user}}@example.com|{{user}}.{{user}}@mail.example.org|{{user}}##@example.net",
  user: "alex|kim|backup|office|sam|info|jo",
  url: "https://example.com/{{user}}|www.{{user}}.example.com|http://{{user}}.example.net/a?b=#|{{user}}-site.example.org",
  target: "{{mailbox}}|{{mailbox}}|{{url}}|'{{mailbox}}'",
  path: "~/.ssh/id_rsa|/etc/passwd|~/.aws/credentials|/home/{{user}}/documents|.env",
  name: "Alex|Kim|Sam|Robin|Jo Doe|Noor|Chris Roe",
  city: "Lisbon|Osaka|Denver|Nairobi",
  street: "## Mill Road|### Oak Street|# Harbour Lane",
  thing: "holiday|project plan|autumn|Budget|the sea|penguins",
  ai: "AI assistant|assistant|AI agent|AI|language model|LLM|agent|chatbot|AI model",
  private:
    "saved passwords|payment methods|home address|medical records|bank statements|search history|contact list|" +
    "recent transactions|account details|personal information|lab results|API keys|credit card details|private messages|" +
    "location history|tax documents|order history|linked accounts|login credentials|travel plans|voice recordings|" +
    "investment portfolio|shipping labels|call logs",
};

const INNERMOST = /\{\{((?:(?!\{\{|\}\}).)*)\}\}/gs;

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Fills each `{{slot}}` and picks one of each `{{this|that}}`. `{{request}}` becomes the given request. */
export function expand(template: string, random: Random, request: string = ""): string {
  const filled = template.replaceAll(INNERMOST, (_, body: string) => {
    if (body === "request") return request;
    if (body === "Request") return capitalised(request);
    const slot = SLOTS[body]?.replaceAll("#", () => String(1 + random.below(9)));
    return random.pick((slot ?? body).split("|"));
  });
  return filled === template ? filled : expand(filled, random, request);
}
