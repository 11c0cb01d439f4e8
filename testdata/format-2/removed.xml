<testsuite name="Shop" timestamp="2026-04-09T10:00:00Z" time="3"><testcase classname="Shop" file="shop.test.js" name="exports" time="0.001"></testcase></testsuite>
