<?xml version="1.0" encoding="UTF-8"?>
<testng-results total="15" passed="5" failed="3" skipped="7">
  <reporter-output>
  </reporter-output>
  <suite started-at="2024-03-01T17:25:11Z" name="Command line suite" finished-at="2024-03-01T17:25:11Z" duration-ms="61">
    <groups>
      <group name="smoke">
        <method signature="CartTest.adds()[pri:0, instance:shop.CartTest@4439f31e]" name="adds" class="shop.CartTest"/>
      </group> <!-- smoke -->
    </groups>
    <test started-at="2024-03-01T17:25:11Z" name="Command line test" finished-at="2024-03-01T17:25:11Z" duration-ms="61">
      <class name="shop.CartTest">
        <test-method signature="totals()[pri:0, instance:shop.CartTest@4439f31e]" started-at="2024-03-01T17:25:11Z" name="totals" finished-at="2024-03-01T17:25:11Z" duration-ms="5" status="SKIP">
          <exception class="java.lang.AssertionError">
            <message>
              <![CDATA[expected [4] but found [3]]]>
            </message>
            <full-stacktrace>
              <![CDATA[java.lang.AssertionError: expected [4] but found [3]
	at org.testng.Assert.fail(Assert.java:94)
	at org.testng.Assert.failNotEquals(Assert.java:513)
	at org.testng.Assert.assertEqualsImpl(Assert.java:135)
	at org.testng.Assert.assertEquals(Assert.java:116)
	at org.testng.Assert.assertEquals(Assert.java:389)
	at org.testng.Assert.assertEquals(Assert.java:399)
	at shop.CartTest.totals(CartTest.java:8)
]]>
            </full-stacktrace>
          </exception> <!-- java.lang.AssertionError -->
          <reporter-output>
          </reporter-output>
        </test-method> <!-- totals -->
        <test-method signature="totals()[pri:0, instance:shop.CartTest@4439f31e]" started-at="2024-03-01T17:25:11Z" name="totals" finished-at="2024-03-01T17:25:11Z" duration-ms="0" status="SKIP">
          <exception class="java.lang.AssertionError">
            <message>
              <![CDATA[expected [4] but found [3]]]>
            </message>
            <full-stacktrace>
              <![CDATA[java.lang.AssertionError: expected [4] but found [3]
	at org.testng.Assert.fail(Assert.java:94)
	at org.testng.Assert.failNotEquals(Assert.java:513)
	at org.testng.Assert.assertEqualsImpl(Assert.java:135)
	at org.testng.Assert.assertEquals(Assert.java:116)
	at org.testng.Assert.assertEquals(Assert.java:389)
	at org.testng.Assert.assertEquals(Assert.java:399)
	at shop.CartTest.totals(CartTest.java:8)
]]>
            </full-stacktrace>
          </exception> <!-- java.lang.AssertionError -->
          <reporter-output>
          </reporter-output>
        </test-method> <!-- totals -->
        <test-method signature="totals()[pri:0, instance:shop.CartTest@4439f31e]" started-at="2024-03-01T17:25:11Z" name="totals" finished-at="2024-03-01T17:25:11Z" duration-ms="0" status="FAIL">
          <exception class="java.lang.AssertionError">
            <message>
              <![CDATA[expected [4] but found [3]]]>
            </message>
            <full-stacktrace>
              <![CDATA[java.lang.AssertionError: expected [4] but found [3]
	at org.testng.Assert.fail(Assert.java:94)
	at org.testng.Assert.failNotEquals(Assert.java:513)
	at org.testng.Assert.assertEqualsImpl(Assert.java:135)
	at org.testng.Assert.assertEquals(Assert.java:116)
	at org.testng.Assert.assertEquals(Assert.java:389)
	at org.testng.Assert.assertEquals(Assert.java:399)
	at shop.CartTest.totals(CartTest.java:8)
]]>
            </full-stacktrace>
          </exception> <!-- java.lang.AssertionError -->
          <reporter-output>
          </reporter-output>
        </test-method> <!-- totals -->
        <test-method signature="mostly()[pri:0, instance:shop.CartTest@4439f31e]" started-at="2024-03-01T17:25:11Z" name="mostly" finished-at="2024-03-01T17:25:11Z" duration-ms="0" status="SUCCESS_PERCENTAGE_FAILURE">
          <exception class="java.lang.AssertionError">
            <message>
              <![CDATA[expected [true] but found [false]]]>
            </message>
            <full-stacktrace>
              <![CDATA[java.lang.AssertionError: expected [true] but found [false]
	at org.testng.Assert.fail(Assert.java:94)
	at org.testng.Assert.failNotEquals(Assert.java:513)
	at org.testng.Assert.assertTrue(Assert.java:42)
	at org.testng.Assert.assertTrue(Assert.java:52)
	at shop.CartTest.mostly(CartTest.java:15)
]]>
            </full-stacktrace>
          </exception> <!-- java.lang.AssertionError -->
          <reporter-output>
          </reporter-output>
        </test-method> <!-- mostly -->
        <test-method signature="adds()[pri:0, instance:shop.CartTest@4439f31e]" started-at="2024-03-01T17:25:11Z" name="adds" finished-at="2024-03-01T17:25:11Z" duration-ms="0" status="PASS">
          <reporter-output>
          </reporter-output>
        </test-method> <!-- adds -->
        <test-method signature="mostly()[pri:0, instance:shop.CartTest@4439f31e]" started-at="2024-03-01T17:25:11Z" name="mostly" finished-at="2024-03-01T17:25:11Z" duration-ms="0" status="PASS">
          <reporter-output>
          </reporter-output>
        </test-method> <!-- mostly -->
        <test-method signature="ships()[pri:0, instance:shop.CartTest@4439f31e]" started-at="2024-03-01T17:25:11Z" name="ships" finished-at="2024-03-01T17:25:11Z" duration-ms="1" status="SKIP">
          <exception class="org.testng.SkipException">
            <message>
              <![CDATA[no carrier]]>
            </message>
            <full-stacktrace>
              <![CDATA[org.testng.SkipException: no carrier
	at shop.CartTest.ships(CartTest.java:10)
]]>
            </full-stacktrace>
          </exception> <!-- org.testng.SkipException -->
          <reporter-output>
          </reporter-output>
        </test-method> <!-- ships -->
        <test-method signature="prices(int, java.lang.String)[pri:0, instance:shop.CartTest@4439f31e]" started-at="2024-03-01T17:25:11Z" name="prices" data-provider="rows" finished-at="2024-03-01T17:25:11Z" duration-ms="0" status="PASS">
          <params>
            <param index="0">
              <value>
                <![CDATA[1]]>
              </value>
            </param>
            <param index="1">
              <value>
                <![CDATA[a]]>
              </value>
            </param>
          </params>
          <reporter-output>
          </reporter-output>
        </test-method> <!-- prices -->
        <test-method signature="rejects()[pri:0, instance:shop.CartTest@4439f31e]" started-at="2024-03-01T17:25:11Z" name="rejects" finished-at="2024-03-01T17:25:11Z" duration-ms="0" status="PASS">
          <exception class="java.lang.IllegalStateException">
            <message>
              <![CDATA[empty]]>
            </message>
            <full-stacktrace>
              <![CDATA[java.lang.IllegalStateException: empty
	at shop.CartTest.rejects(CartTest.java:12)
]]>
            </full-stacktrace>
          </exception> <!-- java.lang.IllegalStateException -->
          <reporter-output>
          </reporter-output>
        </test-method> <!-- rejects -->
        <test-method signature="prices(int, java.lang.String)[pri:0, instance:shop.CartTest@4439f31e]" started-at="2024-03-01T17:25:11Z" name="prices" data-provider="rows" finished-at="2024-03-01T17:25:11Z" duration-ms="0" status="FAIL">
          <params>
            <param index="0">
              <value>
                <![CDATA[-1]]>
              </value>
            </param>
            <param index="1">
              <value is-null="true"/>
            </param>
          </params>
          <exception class="java.lang.AssertionError">
            <message>
              <![CDATA[expected [true] but found [false]]]>
            </message>
            <full-stacktrace>
              <![CDATA[java.lang.AssertionError: expected [true] but found [false]
	at org.testng.Assert.fail(Assert.java:94)
	at org.testng.Assert.failNotEquals(Assert.java:513)
	at org.testng.Assert.assertTrue(Assert.java:42)
	at org.testng.Assert.assertTrue(Assert.java:52)
	at shop.CartTest.prices(CartTest.java:14)
]]>
            </full-stacktrace>
          </exception> <!-- java.lang.AssertionError -->
          <reporter-output>
          </reporter-output>
        </test-method> <!-- prices -->
        <test-method signature="waits()[pri:0, instance:shop.CartTest@4439f31e]" started-at="2024-03-01T17:25:11Z" name="waits" finished-at="2024-03-01T17:25:11Z" duration-ms="30" status="FAIL">
          <exception class="org.testng.internal.thread.ThreadTimeoutException">
            <message>
              <![CDATA[Method org.testng.internal.TestNGMethod.waits() didn't finish within the time-out 20]]>
            </message>
            <full-stacktrace>
              <![CDATA[org.testng.internal.thread.ThreadTimeoutException: Method org.testng.internal.TestNGMethod.waits() didn't finish within the time-out 20
	at app//org.testng.internal.MethodInvocationHelper.invokeMethod(MethodInvocationHelper.java:100)
	at app//org.testng.internal.InvokeMethodRunnable.runOne(InvokeMethodRunnable.java:54)
	at app//org.testng.internal.InvokeMethodRunnable.run(InvokeMethodRunnable.java:44)
]]>
            </full-stacktrace>
          </exception> <!-- org.testng.internal.thread.ThreadTimeoutException -->
          <reporter-output>
          </reporter-output>
        </test-method> <!-- waits -->
        <test-method signature="syncs()[pri:0, instance:shop.CartTest@4439f31e]" started-at="2024-03-01T17:25:11Z" name="syncs" finished-at="2024-03-01T17:25:11Z" duration-ms="0" status="PASS">
          <reporter-output>
          </reporter-output>
        </test-method> <!-- syncs -->
        <test-method signature="syncs()[pri:0, instance:shop.CartTest@4439f31e]" started-at="2024-03-01T17:25:11Z" name="syncs" finished-at="2024-03-01T17:25:11Z" duration-ms="0" status="SKIP">
          <exception class="java.lang.AssertionError">
            <message>
              <![CDATA[not yet expected [true] but found [false]]]>
            </message>
            <full-stacktrace>
              <![CDATA[java.lang.AssertionError: not yet expected [true] but found [false]
	at org.testng.Assert.fail(Assert.java:94)
	at org.testng.Assert.failNotEquals(Assert.java:513)
	at org.testng.Assert.assertTrue(Assert.java:42)
	at shop.CartTest.syncs(CartTest.java:7)
]]>
            </full-stacktrace>
          </exception> <!-- java.lang.AssertionError -->
          <reporter-output>
          </reporter-output>
        </test-method> <!-- syncs -->
        <test-method signature="syncs()[pri:0, instance:shop.CartTest@4439f31e]" started-at="2024-03-01T17:25:11Z" name="syncs" finished-at="2024-03-01T17:25:11Z" duration-ms="0" status="SKIP">
          <exception class="java.lang.AssertionError">
            <message>
              <![CDATA[not yet expected [true] but found [false]]]>
            </message>
            <full-stacktrace>
              <![CDATA[java.lang.AssertionError: not yet expected [true] but found [false]
	at org.testng.Assert.fail(Assert.java:94)
	at org.testng.Assert.failNotEquals(Assert.java:513)
	at org.testng.Assert.assertTrue(Assert.java:42)
	at shop.CartTest.syncs(CartTest.java:7)
]]>
            </full-stacktrace>
          </exception> <!-- java.lang.AssertionError -->
          <reporter-output>
          </reporter-output>
        </test-method> <!-- syncs -->
        <test-method signature="pays()[pri:0, instance:shop.CartTest@4439f31e]" started-at="2024-03-01T17:25:11Z" name="pays" finished-at="2024-03-01T17:25:11Z" depends-on-methods="shop.CartTest.totals" duration-ms="0" status="SKIP">
          <exception class="java.lang.Throwable">
            <message>
              <![CDATA[Method CartTest.pays()[pri:0, instance:shop.CartTest@4439f31e] depends on not successfully finished methods]]>
            </message>
            <full-stacktrace>
              <![CDATA[java.lang.Throwable: Method CartTest.pays()[pri:0, instance:shop.CartTest@4439f31e] depends on not successfully finished methods
]]>
            </full-stacktrace>
          </exception> <!-- java.lang.Throwable -->
          <reporter-output>
          </reporter-output>
        </test-method> <!-- pays -->
      </class> <!-- shop.CartTest -->
      <class name="shop.StockTest">
        <test-method is-config="true" signature="connect()[pri:0, instance:shop.StockTest@56f4468b]" started-at="2024-03-01T17:25:11Z" name="connect" finished-at="2024-03-01T17:25:11Z" duration-ms="0" status="FAIL">
          <exception class="java.lang.RuntimeException">
            <message>
              <![CDATA[no database]]>
            </message>
            <full-stacktrace>
              <![CDATA[java.lang.RuntimeException: no database
	at shop.StockTest.connect(StockTest.java:3)
]]>
            </full-stacktrace>
          </exception> <!-- java.lang.RuntimeException -->
          <reporter-output>
          </reporter-output>
        </test-method> <!-- connect -->
        <test-method signature="counts()[pri:0, instance:shop.StockTest@56f4468b]" started-at="2024-03-01T17:25:11Z" name="counts" finished-at="2024-03-01T17:25:11Z" duration-ms="0" status="SKIP">
          <reporter-output>
          </reporter-output>
        </test-method> <!-- counts -->
      </class> <!-- shop.StockTest -->
    </test> <!-- Command line test -->
  </suite> <!-- Command line suite -->
</testng-results>
